package dev.pubsub.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.pubsub.live.LiveDatabase;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that {@code watch} and {@code relay} share, and the live database that they describe. */
final class DatabaseOptions {
    private static final String VARIABLE = "PUBSUB_MONGO";

    @Option(
            names = "--mongo",
            paramLabel = "URI",
            description = "The database, such as mongodb://localhost/app. Default: the variable " + VARIABLE
                    + ". If no bus is given, this database carries the bus too.")
    @Nullable
    String mongo;

    @Option(names = "--topic-prefix", paramLabel = "TEXT", description = "The application's topicPrefix, if any.")
    String topicPrefix = "";

    @Option(names = "--meteor", description = "Use the format of Meteor's redis-oplog, over ?format=plain.")
    boolean meteor;

    @Mixin
    BusOptions bus = new BusOptions();

    /** Connects, starts the work, says that it listens, and goes on until a signal comes or {@code failure} fails. */
    void serve(String command, Console console, CompletableFuture<Void> failure, Consumer<LiveDatabase> start) {
        String uri = uri();
        ConnectionString address = parse(uri);
        String database = address.getDatabase();
        if (database == null) {
            throw new Misuse("--mongo must name a database, as in mongodb://localhost/app");
        }
        List<Route> routes = bus.routesOr(uri);
        if (routes.stream().noneMatch(route -> route.glob().equals("*"))) {
            throw new Misuse("Live collections use many topics, so add --url for those that no --route takes");
        }
        Duration timeout = bus.timeout().orElse(BusOptions.DEFAULT_TIMEOUT);
        MongoClientSettings settings = MongoClientSettings.builder()
                .applyToClusterSettings(cluster -> cluster.serverSelectionTimeout(timeout.toMillis(), MILLISECONDS))
                .applyConnectionString(address)
                .build();
        try (MongoClient client = MongoClients.create(settings);
                Node node = Node.connect(command, bus, routes, console)) {
            LiveDatabase.Builder builder = LiveDatabase.builder(node.pubsub(), client.getDatabase(database))
                    .topicPrefix(topicPrefix)
                    .timeout(timeout);
            LiveDatabase live = (meteor ? builder.meteorFormat() : builder).build();
            node.closeFirst(live::close);
            start.accept(live);
            node.tellOfOutages();
            console.note("listening");
            // It retries for ever, and only its log says why.
            LibraryLog.show(LiveDatabase.class.getPackageName());
            failure.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private String uri() {
        String uri = mongo != null ? mongo : System.getenv(VARIABLE);
        if (uri == null || !uri.startsWith("mongodb")) {
            throw new Misuse("Give the database with --mongo, as in --mongo mongodb://localhost/app");
        }
        return uri;
    }

    private static ConnectionString parse(String uri) {
        // The adapter says what is wrong with a URI without quoting its password, which the driver may do.
        Misuse.ifRefused(() -> Route.adapterFor(uri)).close();
        return new ConnectionString(uri);
    }
}
