package dev.pubsub.redis;

import dev.pubsub.spi.RefusedException;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.regex.Pattern;

/** Turns Lettuce's failures into ones that name the cause, hold no password, and say whether a retry can help. */
final class Errors {
    /** A server that does not know HELLO repeats its arguments, the password among them. */
    private static final Pattern NOISE = Pattern.compile("(?s),? with args beginning with.*| script: [0-9a-f]{40}.*");

    private static final List<Refusal> REFUSALS = List.of(
            new Refusal("^WRONGPASS|^ERR invalid password|^ERR AUTH", "wrong user name or password"),
            new Refusal("^NOAUTH", "the server needs a password"),
            new Refusal("NOPERM|ACL failure|user executing the script", "the user lacks an ACL permission"),
            new Refusal("^DENIED", "the server is in protected mode"),
            new Refusal("WRONGTYPE", "a key of this namespace holds other data"),
            new Refusal("^ERR DB index|^ERR SELECT is not", "the server has no such database"),
            new Refusal("^NOPROTO|^ERR unknown command", "a command is missing; Redis 7 or Valkey is needed"),
            new Refusal("cluster support disabled", "the server is not part of a Cluster, so use the scheme redis"),
            new Refusal("^TRYAGAIN the batch before", "a batch came out of turn"),
            new Refusal("^REFUSED", "the namespace cannot be used"));

    private record Refusal(Pattern reply, String meaning) {
        Refusal(String reply, String meaning) {
            this(Pattern.compile(reply), meaning);
        }
    }

    private Errors() {}

    /** The failure of a command. Causes are left out, since their messages are not ours to vouch for. */
    static RuntimeException explain(Throwable error) {
        return explain("", error);
    }

    /** Says which of several servers could not be reached. */
    static RuntimeException connecting(RedisURI server, Throwable error) {
        return explain(Deployment.address(server) + ": ", error);
    }

    private static RuntimeException explain(String context, Throwable error) {
        Throwable root = root(error);
        if (root instanceof RefusedException refused) {
            return refused;
        }
        String text = root.getMessage() == null ? root.getClass().getSimpleName() : withoutArguments(root.getMessage());
        if (root instanceof RedisCommandExecutionException) {
            for (Refusal refusal : REFUSALS) {
                if (refusal.reply().matcher(text).find()) {
                    return new RefusedException(context + refusal.meaning() + " (" + text + ")", null);
                }
            }
        }
        return new RedisException(context + text);
    }

    static String withoutArguments(String reply) {
        return NOISE.matcher(reply).replaceFirst("");
    }

    /** Whether the server answered with this error code. */
    static boolean is(String code, Throwable error) {
        return String.valueOf(root(error).getMessage()).startsWith(code);
    }

    static boolean isRefusal(Throwable error) {
        return root(error) instanceof RefusedException;
    }

    /** What it names, if it is a refusal. */
    static Set<String> refusedTopics(Throwable error) {
        return root(error) instanceof RefusedException refusal ? refusal.topics() : Set.of();
    }

    /** Completes when both changes of subscriptions have. If both are refused, it names all that they name. */
    static CompletableFuture<Void> both(CompletableFuture<Void> first, CompletableFuture<Void> second) {
        return first.exceptionallyCompose(error -> second.handle((unused, other) -> {
                    if (other == null || !isRefusal(error)) {
                        throw rethrow(error);
                    }
                    Set<String> topics = new HashSet<>(refusedTopics(error));
                    topics.addAll(refusedTopics(other));
                    throw isRefusal(other) ? refusalOf(topics, error) : rethrow(other);
                }))
                .thenCompose(unused -> second);
    }

    /** The same refusal, of these topics only if there are any. */
    static RefusedException refusalOf(Set<String> topics, Throwable refusal) {
        return new RefusedException(String.valueOf(root(refusal).getMessage()), null, topics);
    }

    /** The same failure, to be thrown from a stage's callback. */
    static CompletionException rethrow(Throwable error) {
        return error instanceof CompletionException wrapped ? wrapped : new CompletionException(error);
    }

    private static Throwable root(Throwable error) {
        Throwable root = error;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        return root;
    }
}
