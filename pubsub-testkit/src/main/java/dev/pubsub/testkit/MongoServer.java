package dev.pubsub.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import org.bson.Document;

/** A real {@code mongod} from the PATH, with test commands enabled. Needs {@code mongodb-driver-sync}. */
public final class MongoServer extends Server {
    private final List<String> options;
    private final String login;

    MongoServer(List<String> options, String login) {
        this.options = options;
        this.login = login;
    }

    /** Starts a standalone server with these extra command-line options. */
    public static MongoServer start(String... options) {
        return new MongoServer(List.of(options), "").boot(() -> {});
    }

    /** Starts a standalone server that needs authentication, with this root user in the database {@code admin}. */
    public static MongoServer startWithAuth(String user, String password) {
        MongoServer server = new MongoServer(List.of("--auth"), encode(user) + ":" + encode(password) + "@");
        return server.boot(() -> server.run(
                "", new Document("createUser", user).append("pwd", password).append("roles", List.of("root"))));
    }

    /** {@code mongodb://127.0.0.1:port/database}; with authentication, also the root user and {@code authSource}. */
    public String uri(String database) {
        return "mongodb://" + login + address() + "/" + database + (login.isEmpty() ? "" : "?authSource=admin");
    }

    /** Runs a command on this very server's {@code admin} database, as root, on a new connection. */
    public Document command(Document command) {
        return run(login, command);
    }

    @Override
    List<String> commandLine() {
        List<String> line = new ArrayList<>(List.of(Program.find("mongod"), "--dbpath", ".", "--nounixsocket"));
        line.addAll(List.of("--bind_ip", Port.HOST, "--port", Integer.toString(port())));
        line.addAll(List.of("--wiredTigerCacheSizeGB", "0.25", "--quiet"));
        line.addAll(List.of("--setParameter", "enableTestCommands=1"));
        line.addAll(List.of("--setParameter", "diagnosticDataCollectionEnabled=false"));
        line.addAll(List.of("--setParameter", "shutdownTimeoutMillisForSignaledShutdown=100"));
        line.addAll(options);
        return line;
    }

    @Override
    boolean isReady(String log) {
        return log.contains("Waiting for connections");
    }

    private MongoServer boot(Runnable then) {
        return setUp(List.of(this), () -> {
            restart();
            then.run();
            return this;
        });
    }

    private Document run(String as, Document command) {
        try (MongoClient client = MongoClients.create("mongodb://" + as + address() + "/?directConnection=true")) {
            return client.getDatabase("admin").runCommand(command);
        }
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
