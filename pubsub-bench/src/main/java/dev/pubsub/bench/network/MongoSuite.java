package dev.pubsub.bench.network;

import static dev.pubsub.bench.harness.Bench.OURS;

import dev.pubsub.bench.harness.Bench;
import dev.pubsub.bench.harness.Metric;
import dev.pubsub.bench.harness.Suite;
import dev.pubsub.testkit.MongoReplicaSet;
import java.util.function.Supplier;

/** Throughput and latency on MongoDB, with majority writes and reads for all. */
public final class MongoSuite implements Suite {
    private static final String MANY = "insertMany with a tail";
    private static final String ONE = "insertOne with a tail";

    @Override
    public void run(Bench bench) throws Exception {
        Supplier<String> uri = () -> bench.mongo().uri("bench");
        Pipe.Opener ours = OurPipe.on(uri);
        MongoPeers peers = new MongoPeers(uri);
        Load load = new Load(100, 100);

        bench.compare("MongoDB, 100 topics", Metric.RATE)
                .add(OURS, load.flatOut(ours))
                .add(MANY, 10, load.flatOut(peers.insertMany()))
                .add(ONE, load.flatOut(peers.insertOne(), 400))
                .run();
        bench.compare("MongoDB, one message at a time", Metric.P50)
                .add(OURS, load.oneAtATime(ours))
                .add(ONE, 1 / 1.3, load.oneAtATime(peers.insertOne()))
                .run();
        bench.compare("MongoDB, 200 a second", Metric.P50)
                .add(OURS, load.atRate(ours, 200))
                .add(ONE, load.atRate(peers.insertOne(), 200))
                .run();
        bench.stopServers();

        String title = "MongoDB replica set of one, 100 topics";
        if (bench.wants(title)) {
            try (MongoReplicaSet set = MongoReplicaSet.start(1)) {
                MongoPeers onSet = new MongoPeers(() -> set.uri("bench"));
                bench.compare(title, Metric.RATE)
                        .add(OURS, load.flatOut(OurPipe.on(onSet.uri())))
                        .add(MANY, load.flatOut(onSet.insertMany()))
                        .add("insertMany with a change stream", load.flatOut(onSet.changeStream()))
                        .run();
            }
        }
    }
}
