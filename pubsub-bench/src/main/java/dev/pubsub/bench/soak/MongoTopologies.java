package dev.pubsub.bench.soak;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.pubsub.mongo.MongoAdapter;
import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.config.Settings;
import dev.pubsub.testkit.MongoReplicaSet;
import dev.pubsub.testkit.MongoServer;
import dev.pubsub.testkit.history.Fault;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bson.Document;

/** MongoDB alone and as a replica set, where no election may cause a gap. */
final class MongoTopologies {
    private static final String DATABASE = "soak";

    private MongoTopologies() {}

    private static Adapter adapterFor(String uri, Settings settings) {
        return MongoAdapter.builder(uri)
                .namespace(settings.namespace())
                .logSize(settings.logSize())
                .build();
    }

    private static List<Fault> blipsOf(Supplier<MongoServer> primary) {
        return List.of(
                failing("close readers' connections", primary, "failCommands: ['getMore'], closeConnection: true"),
                failing("close writers' connections", primary, "failCommands: ['insert'], closeConnection: true"),
                failing("lose cursors", primary, "failCommands: ['getMore'], errorCode: 43"),
                failing(
                        "store without confirming",
                        primary,
                        "failCommands: ['insert'], writeConcernError: {code: 64, errmsg: 'timed out'}"),
                Fault.outage("stop the process for a moment", () -> {
                    MongoServer server = primary.get();
                    Topology.lasting(Topology.MOMENT, server::pause, server::resume)
                            .run();
                }));
    }

    /** Has the server fail the next few commands of the adapters. */
    private static Fault failing(String name, Supplier<MongoServer> primary, String how) {
        String command = "{configureFailPoint: 'failCommand', mode: {times: 3}, data: {appName: 'pubsub', %s}}";
        return Fault.outage(name, () -> primary.get().command(Document.parse(command.formatted(how))));
    }

    private static Fault drop(String uri, Settings settings) {
        return Fault.loss("drop the log", () -> {
            try (MongoClient client = MongoClients.create(uri)) {
                client.getDatabase(DATABASE)
                        .getCollection("ns_" + settings.namespace())
                        .drop();
            }
        });
    }

    static final class Standalone implements Topology {
        private final MongoServer server = MongoServer.start();
        private final Proxies proxies;

        Standalone(Random random) {
            proxies = new Proxies(server.port(), random);
        }

        @Override
        public Adapter adapter(int node, Settings settings) {
            return adapterFor("mongodb://" + proxies.address(node) + "/" + DATABASE, settings);
        }

        @Override
        public List<Fault> blips() {
            return Stream.concat(proxies.blips().stream(), blipsOf(() -> server).stream())
                    .toList();
        }

        @Override
        public List<Fault> upheavals(Settings settings) {
            return List.of(
                    Fault.outage("restart", server::restart),
                    // Readers see a document before it is in the journal.
                    Fault.loss("crash", () -> {
                        server.kill();
                        server.restart();
                    }),
                    drop(server.uri(DATABASE), settings),
                    proxies.silence());
        }

        @Override
        public void close() {
            proxies.close();
            server.close();
        }
    }

    static final class ReplicaSet implements Topology {
        private final MongoReplicaSet set = MongoReplicaSet.start();

        @Override
        public Adapter adapter(int node, Settings settings) {
            return adapterFor(set.uri(DATABASE), settings);
        }

        @Override
        public List<Fault> blips() {
            return blipsOf(set::primary);
        }

        @Override
        public List<Fault> upheavals(Settings settings) {
            return List.of(
                    Fault.outage("step down", set::stepDown),
                    Fault.outage("kill the primary", () -> {
                        set.killPrimary().restart();
                        set.awaitHealthy();
                    }),
                    drop(set.uri(DATABASE), settings));
        }

        @Override
        public void close() {
            set.close();
        }
    }
}
