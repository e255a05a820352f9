package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.gte;
import static com.mongodb.client.model.Sorts.ascending;
import static com.mongodb.client.model.Updates.inc;
import static com.mongodb.client.model.Updates.set;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.MongoException;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import dev.pubsub.testkit.MongoReplicaSet;
import dev.pubsub.testkit.MongoServer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.bson.Document;
import org.junit.jupiter.api.Test;

/** Live queries on three members, with the driver's default settings, while the primary changes. */
class FailoverTest extends LiveFixture {
    private static final int IDS = 50;
    private static final Document TOP = doc("{n: -1, _id: 1}");

    private MongoReplicaSet members;

    @Test
    void observersEndRightAfterAStepDownAndAfterACrashThatUndoesAWriteTheyShowed() {
        members = closing(MongoReplicaSet.start());
        MongoCollection<Document> truth = connect("").getCollection("items");
        truth.insertMany(numbered(0, IDS));
        LiveCollection writer = live("");
        LiveCollection observer = live("");
        Watched all = watch(observer.find());
        Watched top = watch(observer.find(gte("n", 10)).sort(TOP).limit(5));
        Watched one = watch(observer.find(eq(7)));
        Watched own = watch(writer.find());
        Runnable awaitFresh = () -> {
            all.await(truth.find().sort(ascending("_id")));
            own.await(truth.find().sort(ascending("_id")));
            top.await(truth.find(gte("n", 10)).sort(TOP).limit(5));
            one.await(truth.find(eq(7)));
            eventually(() -> assertThat(List.of(all, top, one, own))
                    .noneMatch(watched -> watched.recorder().isStale()));
        };

        whileWriting(writer, members::stepDown);
        awaitFresh.run();

        // The secondaries get nothing more, so this write waits for a majority until it dies with the primary.
        members.awaitHealthy();
        MongoServer primary = members.primary();
        LiveCollection unretried = live("&retryWrites=false");
        replicate(primary, false);
        CompletableFuture<?> doomed = CompletableFuture.runAsync(() -> unretried.insertOne(doc("{_id: 'undone'}")));
        eventually(() -> {
            all.query().refresh(); // Its hint has most likely done this.
            assertThat(all.ids()).contains("undone");
        });
        whileWriting(writer, () -> {
            primary.kill();
            replicate(primary, true);
            members.primary();
        });

        assertThat(doomed).failsWithin(Duration.ofSeconds(30));
        assertThat(truth.find(eq("undone"))).isEmpty();
        awaitFresh.run();
        writer.updateOne(eq(7), set("n", 1_000_000));
        awaitFresh.run();
    }

    private MongoDatabase connect(String options) {
        return closing(MongoClients.create(members.uri("test") + options)).getDatabase("test");
    }

    private LiveCollection live(String options) {
        return closing(LiveDatabase.create(bus(), connect(options))).collection("items");
    }

    private void replicate(MongoServer primary, boolean on) {
        Document command =
                new Document("configureFailPoint", "stopReplProducer").append("mode", on ? "off" : "alwaysOn");
        members.members().stream().filter(member -> !member.equals(primary)).forEach(member -> member.command(command));
    }

    /** Writes from before the fault until some writes have succeeded after it. */
    private static void whileWriting(LiveCollection items, Runnable fault) {
        AtomicBoolean over = new AtomicBoolean();
        AtomicInteger begun = new AtomicInteger();
        CompletableFuture<Void> writing = CompletableFuture.runAsync(
                () -> ScenariosTest.inParallel(3, worker -> {
                    Random random = new Random(worker);
                    begun.incrementAndGet();
                    for (int after = 0; after < 5; ) {
                        after += write(items, random) && over.get() ? 1 : 0;
                    }
                }),
                task -> new Thread(task).start());
        try {
            eventually(() -> assertThat(begun).hasValue(3));
            fault.run();
        } finally {
            over.set(true);
        }
        assertThat(writing).succeedsWithin(Duration.ofSeconds(60));
    }

    private static boolean write(LiveCollection items, Random random) {
        int id = random.nextInt(IDS);
        try {
            switch (random.nextInt(6)) {
                case 0 -> items.deleteOne(eq(id));
                case 1 -> items.insertOne(new Document("_id", id).append("n", id));
                case 2 -> items.updateMany(gte("_id", id), inc("n", 1));
                default -> items.updateOne(eq(id), set("n", random.nextInt(100)));
            }
            return true;
        } catch (MongoException duplicateOrFailover) {
            return false;
        }
    }
}
