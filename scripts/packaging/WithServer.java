import dev.pubsub.testkit.MongoServer;
import dev.pubsub.testkit.RedisServer;
import dev.pubsub.testkit.Server;
import java.util.ArrayList;
import java.util.List;

/** Starts "redis" or "mongodb", and runs the rest of the arguments as a command, with the server's URI added. */
public final class WithServer {
    public static void main(String[] args) throws Exception {
        List<String> command = new ArrayList<>(List.of(args).subList(1, args.length));
        int status;
        try (Server server = args[0].equals("redis") ? RedisServer.start() : MongoServer.start()) {
            command.add(args[0] + "://" + server.address() + (server instanceof MongoServer ? "/check" : ""));
            status = new ProcessBuilder(command).inheritIO().start().waitFor();
        }
        System.exit(status);
    }
}
