package dev.pubsub.live;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.exists;
import static com.mongodb.client.model.Filters.gt;
import static com.mongodb.client.model.Filters.lt;
import static com.mongodb.client.model.Sorts.ascending;
import static com.mongodb.client.model.Updates.set;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.model.Collation;
import com.mongodb.client.model.CreateCollectionOptions;
import com.mongodb.client.model.UpdateManyModel;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens while a whole query is running on the server. */
class FetchingTest extends LiveFixture {
    private static final Collation ENGLISH = Collation.builder().locale("en").build();

    private final PubSub bus = bus();
    private final LiveCollection items = patientItems(bus);

    @Test
    void refreshShowsWhatItFoundThoughChangesMeanwhileCallForAnotherRun() {
        stored.insertMany(numbered(0, 100));
        Watched top = watch(items.find().sort(ascending("n")).limit(2));
        stored.insertOne(doc("{_id: -1, n: -1}"));
        afterNext("find", () -> {
            items.deleteOne(eq(0));
            items.withOptimistic(false).deleteMany(and(gt("n", 0), lt("n", 90)));
        });

        top.query().refresh();

        assertThat(top.ids()).contains(-1);
    }

    /** The writer may be about to observe the same query, and so to share this first result. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFirstResultHasAWriteThatReturnedWhileItWasFetched(boolean busIsDown) {
        stored.insertOne(doc("{_id: 1, s: 'a'}"));
        Recorder witness = watch(items.find(eq("s", "none"))).recorder();
        afterNext("find", () -> {
            if (busIsDown) {
                network.cut(bus);
                eventually(() -> assertThat(witness.calls()).contains("stale true"));
            }
            items.insertOne(doc("{_id: 2, s: 'b'}"));
        });
        List<List<Document>> results = new CopyOnWriteArrayList<>();

        items.find().collation(ENGLISH).sort(ascending("s")).observe(new Observer() {
            @Override
            public void settled(List<Document> documents) {
                results.add(documents);
            }
        });

        network.heal(bus);
        assertThat(results.get(0)).isEqualTo(docs("{_id: 1, s: 'a'}", "{_id: 2, s: 'b'}"));
    }

    @Test
    void aDocumentThatWasFetchedDoesNotAppearAfterItsDeletionHasReturned() {
        Watched top = topOfAGroup();
        CompletableFuture<Void> written = holdTheFetchForSpareRows();

        CompletableFuture<?> deletion = CompletableFuture.runAsync(() -> items.deleteOne(eq(18)));
        Waiting.succeeds(deletion, Duration.ofMillis(500)); // It may wait for the fetch, or not.
        items.withOptimistic(false).deleteMany(and(gt("n", 18), lt("n", 90)));
        failCommand("alwaysOn", "{failCommands: ['find'], blockConnection: true, blockTimeMS: 100}");
        List<Object> shownSince = new CopyOnWriteArrayList<>();
        Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .atMost(Duration.ofSeconds(30))
                .until(() -> {
                    written.complete(null);
                    shownSince.addAll(deletion.isDone() ? top.ids() : List.of());
                    return shownSince.contains(90);
                });

        assertThat(shownSince).doesNotContain(18);
    }

    @Test
    void aWriteDoesNotWaitForTheFetchOfAQueryThatItCannotConcern() {
        stored.insertOne(doc("{_id: 'other', group: 2}"));
        topOfAGroup();
        holdTheFetchForSpareRows();

        assertThat(CompletableFuture.runAsync(() -> items.updateOne(eq("other"), set("n", 1))))
                .succeedsWithin(Duration.ofSeconds(30));
    }

    @Test
    void deletionsThatOutrunEveryFetchDoNotFreezeTheResult() {
        Watched top = topOfAGroup();
        CompletableFuture<Void> fetch = holdTheFetchForSpareRows();

        for (int from : List.of(18, 48)) {
            CompletableFuture<Void> heard = new CompletableFuture<>();
            afterNext("delete", () -> afterNext("find", () -> heard.complete(null)));
            items.withOptimistic(false).deleteMany(lt("n", from + 30));
            heard.join();
            CompletableFuture<Void> outrun = fetch;
            fetch = holdTheSecondFind(arm -> {
                arm.run();
                outrun.complete(null);
            });
        }

        assertThat(top.ids()).doesNotContain(0);
    }

    @Test
    void aLookUpUnderWayDoesNotBringBackTheCollationOfADroppedCollection() {
        stored.insertOne(doc("{_id: 0, s: 'x'}"));
        Watched sorted = watch(items.find().sort(ascending("s")));
        afterNext("listCollections", () -> {
            stored.drop();
            database.createCollection("items", new CreateCollectionOptions().collation(ENGLISH));
            stored.insertMany(docs("{_id: 1, s: 'a'}", "{_id: 2, s: 'B'}"));
            items.withOptimistic(false).bulkWrite(List.of(new UpdateManyModel<>(exists("s"), set("n", 1))));
        });

        sorted.query().refresh();

        sorted.awaitIds(1, 2);
    }

    @Test
    void aFailedRunFailsOnlyThoseWhoWereWaitingForIt() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        closing(threads::shutdownNow);
        failCommand(
                new Document("times", 1),
                "{failCommands: ['find'], errorCode: 2, blockConnection: true, blockTimeMS: 200}");
        Callable<LiveQuery> twoAttempts = () -> {
            try {
                return items.find().observe();
            } catch (PubSubException first) {
                return items.find().observe();
            }
        };

        for (Future<LiveQuery> query : threads.invokeAll(Collections.nCopies(8, twoAttempts))) {
            assertThat(query.get().documents()).isEmpty();
        }
    }

    /** The first two of 100 documents. The query is indexed, and keeps 16 spare rows. */
    private Watched topOfAGroup() {
        List<Document> group = numbered(0, 100);
        group.forEach(document -> document.append("group", 1));
        stored.insertMany(group);
        return watch(items.find(eq("group", 1)).sort(ascending("_id")).limit(2));
    }

    private CompletableFuture<Void> holdTheFetchForSpareRows() {
        return holdTheSecondFind(arm -> {
            afterNext("delete", arm);
            items.withOptimistic(false).deleteMany(lt("n", 18));
        });
    }

    /**
     * Has the cause start a read of changed documents and then a fetch, counting from when it runs its argument. That
     * fetch has its rows, and returns once the result is completed.
     */
    private CompletableFuture<Void> holdTheSecondFind(Consumer<Runnable> cause) {
        CompletableFuture<Void> fetched = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        closing(() -> released.complete(null));
        cause.accept(() -> afterNext(
                "find",
                () -> afterNext("find", () -> {
                    fetched.complete(null);
                    released.join();
                })));
        fetched.join();
        return released;
    }
}
