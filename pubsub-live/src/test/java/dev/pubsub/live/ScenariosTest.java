package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.gt;
import static com.mongodb.client.model.Filters.lt;
import static com.mongodb.client.model.Projections.include;
import static com.mongodb.client.model.Sorts.ascending;
import static com.mongodb.client.model.Sorts.descending;
import static com.mongodb.client.model.Updates.combine;
import static com.mongodb.client.model.Updates.inc;
import static com.mongodb.client.model.Updates.rename;
import static com.mongodb.client.model.Updates.set;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import com.mongodb.client.model.FindOneAndUpdateOptions;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.result.UpdateResult;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.bson.Document;
import org.junit.jupiter.api.Test;

/** What goes wrong with live queries elsewhere. */
class ScenariosTest extends LiveFixture {

    @Test
    void aWriteWhileTheFirstQueryRunsIsSeen() {
        stored.insertMany(numbered(1, 3));
        LiveDatabase node = node();
        LiveCollection items = node.collection("items");
        LiveCollection remote = items();
        afterNext("find", () -> {
            items.insertOne(doc("{_id: 3}")); // Its event is in before the rows are.
            items.deleteOne(eq(1));
            remote.insertOne(doc("{_id: 4}"));
        });
        watch(items.find()).awaitIds(2, 3, 4);
    }

    @Test
    void aRemovalAndAReinsertThatArriveReversedEndAtTheDatabasesState() {
        stored.insertOne(doc("{_id: 1, v: 'old'}"));
        Watched watched = watch(items().find());
        LiveCollection remover = items();
        LiveCollection inserter = items();
        afterNext("delete", () -> {
            inserter.insertOne(doc("{_id: 1, v: 'new'}"));
            watched.await("{_id: 1, v: 'new'}");
        });
        remover.deleteOne(eq(1));
        remover.insertOne(doc("{_id: 2}"));
        watched.await("{_id: 1, v: 'new'}", "{_id: 2}");
    }

    @Test
    void twoNodesRacingOnOneDocumentEndAtTheDatabasesState() {
        stored.insertOne(doc("{_id: 1}"));
        Watched watched = watch(items().find());
        inParallel(2, worker -> {
            LiveCollection items = items();
            for (int i = 0; i < 100; i++) {
                items.updateOne(eq(1), set("by", worker + ":" + i));
            }
        });
        watched.await(stored.find());
    }

    @Test
    void workersClaimEachJobOnceAndNoneGoesWithoutWhileJobsWait() {
        stored.insertMany(
                numbered(0, 120).stream().map(job -> job.append("state", "new")).toList());
        Watched waiting = watch(items().find(eq("state", "new")));
        inParallel(4, worker -> {
            LiveCollection jobs = items();
            for (int i = 0; i < 30; i++) {
                UpdateResult claim =
                        jobs.updateOne(eq("state", "new"), combine(set("state", "taken"), inc("claims", 1)));
                assertThat(claim.getModifiedCount()).isEqualTo(1);
            }
        });
        assertThat(stored.countDocuments(eq("claims", 1))).isEqualTo(120);
        waiting.awaitIds();
    }

    @Test
    void anUpsertThatChangesTheFieldItFilteredOnIsAnnounced() {
        Watched watched = watch(items().find(eq("state", "b")));
        LiveCollection items = items();
        UpdateResult result = items.updateOne(eq("state", "a"), set("state", "b"), new UpdateOptions().upsert(true));
        watched.awaitIds(result.getUpsertedId().asObjectId().getValue());
        items.findOneAndUpdate(eq("state", "a"), set("state", "b"), new FindOneAndUpdateOptions().upsert(true));
        assertThat(stored.countDocuments()).isEqualTo(2);
        watched.await(stored.find().sort(ascending("_id")));
    }

    @Test
    void aDocumentThatStartsToMatchDuringAnUpdateManyIsUntouchedOrAnnounced() {
        stored.insertMany(docs("{_id: 1, a: 1}", "{_id: 2, a: 0}", "{_id: 3, a: 1}"));
        Watched touched = watch(items().find(eq("touched", true)));
        LiveCollection items = items();
        afterNext("find", () -> {
            stored.updateOne(eq(2), set("a", 1));
            stored.updateOne(eq(3), set("a", 0));
        });
        assertThat(items.updateMany(eq("a", 1), set("touched", true)).getModifiedCount())
                .isEqualTo(1);
        touched.awaitIds(1);
        touched.await(stored.find(eq("touched", true)));
    }

    @Test
    void twoTenantsWithOneFilterEachSeeTheirOwnNamespace() {
        AtomicReference<String> tenant = new AtomicReference<>();
        LiveCollection items = node().collection(
                        "items",
                        config -> config.onFind((options, filter) -> options.namespace(tenant.get()))
                                .onWrite((options, write) -> options.namespace(tenant.get())));
        tenant.set("a");
        Watched a = watch(items.find());
        tenant.set("b");
        Watched b = watch(items.find());
        items.insertOne(doc("{_id: 'b'}"));
        tenant.set("a");
        items.insertOne(doc("{_id: 'a'}"));
        a.awaitIds("a");
        b.awaitIds("b");
    }

    @Test
    void onlyChangesToShownFieldsFire() {
        stored.insertMany(docs("{_id: 1, a: 1, b: 1, c: 1}", "{_id: 2, a: 1, b: 1, c: 5}"));
        LiveCollection items = items();
        Watched watched = watch(items.find(gt("a", 0)).sort(ascending("c")).projection(include("b")));
        items.updateOne(eq(1), combine(set("a", 2), set("c", 2), set("d", 1)));
        items.updateOne(eq(2), set("b", 7));
        watched.awaitCalls("changed 2", "settled");
        watched.await("{_id: 1, b: 1}", "{_id: 2, b: 7}");
        items.updateOne(eq(1), set("c", 9));
        watched.awaitCalls("moved 1 from 0 to 1", "settled");
    }

    @Test
    void aProjectedParentArrivesWhole() {
        stored.insertOne(doc("{_id: 1, p: {x: 1}, q: 1}"));
        Watched watched = watch(items().find(eq("p.x", 1)).projection(include("p")));
        items().updateOne(eq(1), set("p.y", 2));
        watched.await("{_id: 1, p: {x: 1, y: 2}}");
    }

    @Test
    void aRenameOntoTheSortFieldAndAReplacementWithoutItResort() {
        stored.insertMany(docs("{_id: 1, s: 1, t: 9}", "{_id: 2, s: 2}", "{_id: 3, s: 3}"));
        Watched watched = watch(items().find().sort(ascending("s")));
        LiveCollection items = items();
        items.updateOne(eq(1), rename("t", "s"));
        watched.awaitIds(2, 3, 1);
        items.replaceOne(eq(3), doc("{other: 1}"));
        watched.awaitIds(3, 2, 1);
    }

    @Test
    void aWindowShiftsWhenASkippedDocumentLeaves() {
        stored.insertMany(numbered(1, 7));
        Watched watched = watch(items().find().sort(ascending("n")).skip(2).limit(2));
        watched.awaitIds(3, 4);
        items().deleteOne(eq(1));
        watched.awaitCalls("removed 3", "added 5 at 1", "settled");
    }

    @Test
    void aWindowIsRefilledAfterThreeWindowsAreDeleted() {
        stored.insertMany(numbered(0, 100));
        LiveCollection items = items();
        Watched watched = watch(items.find().sort(ascending("n")).limit(20));
        items.deleteMany(lt("n", 60));
        assertThat(watched.query().documents()).isEqualTo(numbered(60, 80));
        watched.await(numbered(60, 80));
    }

    @Test
    void aSortOverMixedValuesHasTheServersOrder() {
        LiveCollection items = items();
        Watched up = watch(items.find().sort(ascending("s")));
        Watched down = watch(items.find().sort(descending("s")).limit(5));
        items.insertOne(doc("{_id: 0}"));
        int id = 1;
        for (String value : List.of(
                "[3, 1]",
                "[]",
                "null",
                "2.5",
                "NumberLong(2)",
                "NumberDecimal('2.25')",
                "[[0]]",
                "'a'",
                "[null, 9]",
                "2",
                "{a: 1}")) {
            items.insertOne(doc("{_id: " + id++ + ", s: " + value + "}"));
            up.await(stored.find().sort(doc("{s: 1, _id: 1}")));
            down.await(stored.find().sort(doc("{s: -1, _id: 1}")).limit(5));
        }
    }

    @Test
    void settingAFieldToItsValueFiresNothing() {
        stored.insertMany(numbered(1, 3));
        LiveCollection items = items();
        Watched watched = watch(items.find());
        items.updateOne(eq(1), set("n", 1));
        items.findOneAndUpdate(eq(1), set("n", 1)); // Announced, as its answer does not tell.
        items.insertOne(doc("{_id: 3}"));
        watched.awaitCalls("added 3 at 2", "settled");
    }

    @Test
    void anObserverMayWriteToTheCollectionItObserves() {
        LiveCollection items = items();
        stored.insertOne(doc("{_id: 1}"));
        Watched watched = watch(items.find(), new Recorder() {
            @Override
            public void added(Document document, int index) {
                super.added(document, index);
                if (document.getInteger("_id") < 5) {
                    items.insertOne(new Document("_id", document.getInteger("_id") + 1));
                }
            }
        });
        assertTimeout(Duration.ofSeconds(9), () -> watched.awaitIds(1, 2, 3, 4, 5));
    }

    @Test
    void aStoppedBusMakesQueriesStaleUntilTheyAreRightAgain() {
        LiveCollection items = items();
        items.insertOne(doc("{_id: 1}"));
        Watched watched = watch(items().find());
        network.stop();
        watched.awaitCalls("stale true");
        items.insertOne(doc("{_id: 2}"));
        network.start();
        watched.awaitIds(1, 2);
        eventually(
                () -> assertThat(watched.recorder().calls()).containsExactly("added 2 at 1", "settled", "stale false"));
    }

    static void inParallel(int workers, IntConsumer work) {
        IntStream.range(0, workers)
                .mapToObj(worker ->
                        CompletableFuture.runAsync(() -> work.accept(worker), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
