package dev.pubsub.mongo;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.MongoIncompatibleDriverException;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoTimeoutException;
import dev.pubsub.spi.RefusedException;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells the driver's errors that a retry may cure from those that it cannot, and words them for users. */
final class Errors {
    static final int CURSOR_NOT_FOUND = 43;
    static final int NAMESPACE_EXISTS = 48;
    static final int DUPLICATE_KEY = 11000;

    private static final int UNAUTHORIZED = 13;
    private static final int AUTHENTICATION_FAILED = 18;
    private static final int INVALID_NAMESPACE = 73;
    private static final int COMMAND_NOT_SUPPORTED = 115;
    private static final int VALIDATION_FAILED = 121;
    private static final int CAPPED_POSITION_LOST = 136;
    private static final int QUERY_PLAN_KILLED = 175;
    private static final int CURSOR_KILLED = 237;
    private static final int DOCUMENTDB_NOT_SUPPORTED = 303;
    private static final int API_STRICT = 323;
    private static final int MECHANISM_UNAVAILABLE = 334;
    private static final int OTHER_COLLECTION = 361;
    private static final int ATLAS_REFUSAL = 8000;
    private static final int DATABASE_DIFFERS_IN_CASE = 13297;

    private static final Set<Integer> LOST_CURSOR =
            Set.of(CURSOR_NOT_FOUND, CAPPED_POSITION_LOST, QUERY_PLAN_KILLED, CURSOR_KILLED);

    /** The innermost exception in the driver's long description of the servers that it could not reach. It is all that users need of it. */
    private static final Pattern ROOT_CAUSE = Pattern.compile(".*(?:exception=|caused by )\\{([^{}]+)}");

    /** A denial goes on to quote the whole command, payloads included. */
    private static final Pattern DENIED_COMMAND = Pattern.compile("(?s)^(.*? to execute command \\{ [^,]*),.*");

    private Errors() {}

    /** Whether only a cursor is lost, so that another may do. */
    static boolean isLostCursor(MongoException error) {
        return LOST_CURSOR.contains(error.getCode());
    }

    static Throwable explain(Throwable error) {
        if (error instanceof MongoSecurityException security) {
            return explainLogin(security);
        }
        if (error instanceof MongoIncompatibleDriverException) {
            return new RefusedException("MongoDB 6 or later is needed: " + error.getMessage(), error);
        }
        if (error instanceof MongoTimeoutException) {
            Matcher cause = ROOT_CAUSE.matcher(String.valueOf(error.getMessage()));
            return cause.lookingAt() ? new MongoException("no primary is reachable: " + cause.group(1)) : error;
        }
        return error instanceof MongoException mongo ? explainCode(mongo) : error;
    }

    private static Throwable explainLogin(MongoSecurityException error) {
        if (error.getCause() instanceof MongoException cause
                && !Set.of(AUTHENTICATION_FAILED, MECHANISM_UNAVAILABLE, ATLAS_REFUSAL)
                        .contains(cause.getCode())) {
            return error; // A server that is shutting down fails logins too.
        }
        return new RefusedException(
                "authentication failed for user '" + error.getCredential().getUserName() + "' of database '"
                        + error.getCredential().getSource() + "': check the name, the password and authSource",
                error);
    }

    private static Throwable explainCode(MongoException error) {
        String said = error instanceof MongoCommandException command
                ? command.getErrorMessage()
                : String.valueOf(error.getMessage());
        return switch (error.getCode()) {
            case UNAUTHORIZED ->
                new RefusedException(
                        "a permission is missing: "
                                + DENIED_COMMAND.matcher(said).replaceFirst("$1 }"),
                        null);
            case COMMAND_NOT_SUPPORTED, DOCUMENTDB_NOT_SUPPORTED ->
                new RefusedException(
                        "the server must have capped collections, which Amazon DocumentDB has not: " + said, error);
            case API_STRICT ->
                new RefusedException("tailable cursors need a client without the strict Stable API: " + said, error);
            case INVALID_NAMESPACE, VALIDATION_FAILED, ATLAS_REFUSAL, DATABASE_DIFFERS_IN_CASE ->
                new RefusedException(said, error);
            case CAPPED_POSITION_LOST -> new MongoException("the log rolled past this node's cursor", error);
            case OTHER_COLLECTION -> new MongoException("the log's collection was dropped", error);
            default -> error;
        };
    }
}
