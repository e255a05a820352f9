package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.exists;
import static com.mongodb.client.model.Filters.in;
import static com.mongodb.client.model.Updates.addToSet;
import static com.mongodb.client.model.Updates.inc;
import static com.mongodb.client.model.Updates.set;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import dev.pubsub.PubSub;
import dev.pubsub.live.ChangeEvent.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.bson.Document;
import org.junit.jupiter.api.Test;

/** A counterpart of each example in the fine-tuning guide of Meteor's redis-oplog. */
class FineTuningTest extends LiveFixture {

    /** The topics that messages come on, in order. */
    private List<String> topics() {
        List<String> topics = new CopyOnWriteArrayList<>();
        bus().onPattern("*").subscribe(message -> topics.add(message.topic()));
        return topics;
    }

    @Test
    void customChannels() {
        String channel = "threads::7::messages";
        Watched watched =
                watch(node().collection("messages").withChannel(channel).find(eq("thread", 7)));
        LiveCollection messages = node().collection("messages");
        List<String> topics = topics();

        messages.insertOne(doc("{_id: 'unheard', thread: 7}"));
        messages.withChannel(channel).insertOne(doc("{_id: 'm', thread: 7}"));
        watched.awaitIds("m");
        messages.withChannel(channel).updateOne(eq("m"), set("isRead", true));
        watched.await("{_id: 'm', thread: 7, isRead: true}");
        messages.withChannel(channel).deleteOne(eq("m"));
        watched.awaitIds();

        eventually(() -> assertThat(topics)
                .containsExactlyInAnyOrder(
                        "messages",
                        "messages::unheard",
                        channel,
                        "messages::m",
                        channel,
                        "messages::m",
                        channel,
                        "messages::m"));
    }

    @Test
    void namespacing() {
        LiveCollection observing = node().collection("users");
        Watched company = watch(observing.withNamespace("company::7").find(eq("company", 7)));
        Watched byId = watch(observing.find(eq("ada")));
        Watched byIds = watch(observing.find(in("_id", "ada", "bob")));
        List<String> topics = topics();

        node().collection("users").withNamespace("company::7").insertOne(doc("{_id: 'ada', company: 7}"));

        company.awaitIds("ada");
        byId.awaitIds("ada");
        byIds.awaitIds("ada");
        eventually(() -> assertThat(topics).containsExactlyInAnyOrder("company::7::users", "users::ada"));
    }

    @Test
    void severalChannelsAndNamespacesAddUp() {
        LiveCollection items = items();
        Watched both =
                watch(items.withChannel("c1", "c2").withNamespace("n1", "n2").find());
        Watched other = watch(items.withChannel("c3").find());
        List<ChangeEvent> events = events(items.withChannel("c1", "c2"));

        items.withChannel("c2").insertOne(doc("{_id: 1}"));
        items.withNamespace("n0", "n1").insertOne(doc("{_id: 2}"));
        items.withChannel("c3").insertOne(doc("{_id: 3}"));
        items.withChannel("c1", "c2", "c3").insertOne(doc("{_id: 4}"));
        items.withChannel("c1").insertOne(doc("{_id: 5}"));

        both.awaitIds(1, 2, 4, 5);
        other.awaitIds(3, 4);
        eventually(() -> assertThat(events).extracting(ChangeEvent::id).containsExactlyInAnyOrder(1, 4, 5));
    }

    @Test
    void anOptimisticWriteWaitsForDocumentsAndNotForCallbacks() {
        LiveCollection items = items();
        CompletableFuture<Void> unblock = new CompletableFuture<>();
        Watched watched = watch(items.find(), new Recorder() {
            @Override
            public void added(Document document, int index) {
                unblock.join();
                super.added(document, index);
            }
        });
        for (int i = 0; i < 50; i++) {
            items.insertOne(new Document("_id", i));
            assertThat(watched.ids()).hasSize(i + 1);
        }
        unblock.complete(null);
        watched.await(stored.find());
        assertThat(watched.recorder().calls()).filteredOn("settled"::equals).hasSizeLessThanOrEqualTo(2);
    }

    @Test
    void aWriteThatIsNotOptimisticDoesNotWaitForTheRead() {
        LiveCollection items = items();
        Watched watched = watch(items.find());
        CompletableFuture<Void> unblock = new CompletableFuture<>();
        afterNext("find", unblock::join);
        assertTimeout(Duration.ofSeconds(9), () -> items.withOptimistic(false).insertOne(doc("{_id: 1}")));
        assertThat(watched.ids()).isEmpty();
        unblock.complete(null);
        watched.awaitIds(1);
    }

    @Test
    void writesWithoutEventsAreSeenOnlyByARefresh() {
        LiveCollection items = items();
        Watched watched = watch(items.find());
        items.withoutEvents().insertMany(numbered(1, 4));
        assertThat(commandsDuring(() -> items.withoutEvents().deleteMany(eq("n", 2))))
                .containsExactly("delete");
        items.insertOne(doc("{_id: 9}"));
        assertThat(watched.ids()).containsExactly(9);
        watched.query().refresh();
        assertThat(watched.ids()).containsExactly(1, 3, 9);
    }

    @Test
    void polling() {
        PubSub bus = bus();
        Watched watched =
                watch(node(bus).collection("items").find(eq("company", 7)).poll(Duration.ofMillis(20)));
        stored.insertOne(doc("{_id: 1, company: 7}"));
        watched.awaitCalls("added 1 at 0", "settled");
        stored.deleteOne(eq(1));
        watched.awaitCalls("removed 1", "settled");
        assertThat(bus.stats().subscriptions()).isZero();
    }

    @Test
    void configurationAtCollectionLevel() {
        ThreadLocal<String> company = ThreadLocal.withInitial(() -> "elsewhere");
        company.set("7");
        LiveDatabase live = node();
        LiveCollection tasks = live.collection(
                "tasks",
                config -> config.onWrite((options, write) -> options.namespace("company::" + company.get()))
                        .onFind((options, filter) -> options.namespace("company::" + company.get())));
        List<String> topics = topics();
        Watched watched = watch(tasks.withNamespace("overruled").find());

        live.collection("tasks").withNamespace("also overruled").insertOne(doc("{_id: 'a'}"));

        watched.awaitIds("a");
        eventually(() -> assertThat(topics).containsExactlyInAnyOrder("company::7::tasks", "tasks::a"));
    }

    @Test
    void theWriteHookSeesEachWriteBeforeItHappens() {
        List<Write> writes = new ArrayList<>();
        List<Long> counts = new ArrayList<>();
        LiveCollection items = node().collection(
                        "items",
                        config -> config.onWrite((options, write) -> {
                            writes.add(write);
                            counts.add(stored.countDocuments());
                        }));
        items.insertOne(doc("{_id: 1}"));
        items.updateOne(eq(1), set("a", 1));
        items.deleteOne(eq("a", 1));
        assertThat(writes)
                .containsExactly(
                        new Write(Kind.INSERT, doc("{}"), List.of(), Optional.of(doc("{_id: 1}"))),
                        new Write(Kind.UPDATE, doc("{_id: 1}"), docs("{$set: {a: 1}}"), Optional.empty()),
                        new Write(Kind.REMOVE, doc("{a: 1}"), List.of(), Optional.empty()));
        assertThat(counts).containsExactly(0L, 1L, 1L);
    }

    @Test
    void aCollectionWithoutReactivity() {
        PubSub bus = bus();
        LiveCollection items =
                node(bus).collection("items", config -> config.onWrite((options, write) -> options.events(false)));
        items.insertOne(doc("{_id: 1}"));
        items.updateOne(eq(1), set("a", 1));
        assertThat(stored.find()).containsExactly(doc("{_id: 1, a: 1}"));
        assertThat(bus.stats().messagesOut()).isZero();
    }

    @Test
    void messagesFocusedOnTheirThreadByHooks() {
        Consumer<CollectionConfig> byThread = config -> config.onWrite((options, write) -> {
                    Document message = write.document()
                            .orElseGet(() -> stored.find(write.filter()).first());
                    options.namespace("threads::" + message.get("thread"));
                })
                .onFind((options, filter) -> options.namespace("threads::" + filter.get("thread")));
        Watched watched = watch(node().collection("items", byThread).find(eq("thread", 7)));
        LiveCollection messages = node().collection("items", byThread);
        List<String> topics = topics();
        messages.insertOne(doc("{_id: 1, thread: 7}"));
        watched.awaitIds(1);
        messages.updateOne(eq(1), set("text", "hi"));
        watched.await("{_id: 1, thread: 7, text: 'hi'}");
        messages.deleteOne(eq(1));
        watched.awaitIds();
        eventually(
                () -> assertThat(topics).filteredOn("threads::7::items"::equals).hasSize(3));
        assertThat(topics).doesNotContain("items");
    }

    @Test
    void eventsCarryThePreviousDocumentOnlyIfAsked() {
        stored.insertOne(doc("{_id: 1, field: 'old'}"));
        List<ChangeEvent> events = events(items());
        items().updateOne(eq(1), set("field", "middle"));
        eventually(() -> assertThat(events).hasSize(1));
        LiveCollection items = node().collection("items", config -> config.includePreviousDocument(true));
        items.updateOne(eq(1), set("field", "new"));
        items.deleteMany(doc("{}"));
        eventually(() -> assertThat(events)
                .extracting(ChangeEvent::kind, ChangeEvent::id, ChangeEvent::fields, ChangeEvent::previous)
                .containsExactly(
                        tuple(Kind.UPDATE, 1, List.of("field"), Optional.empty()),
                        tuple(Kind.UPDATE, 1, List.of("field"), Optional.of(doc("{_id: 1, field: 'middle'}"))),
                        tuple(Kind.REMOVE, 1, List.of(), Optional.of(doc("{_id: 1, field: 'new'}")))));
    }

    @Test
    void withoutRaceProtectionObserversDoNotRead() {
        Consumer<CollectionConfig> trusting = config -> config.protectAgainstRaces(false);
        stored.insertOne(doc("{_id: 0}"));
        Watched watched = watch(node().collection("items", trusting).find(exists("a")));
        LiveCollection items = node().collection("items", trusting);
        List<String> commands = commandsDuring(() -> {
            items.insertOne(doc("{a: 1, _id: 1}"));
            watched.await("{_id: 1, a: 1}");
            items.updateOne(eq(1), inc("a", 1));
            watched.await("{_id: 1, a: 2}");
            items.deleteOne(eq(1));
            watched.awaitIds();
        });
        assertThat(commands)
                .as("only the writer reads, after its update")
                .containsExactly("insert", "update", "find", "delete");
    }

    @Test
    void syntheticMutations() {
        stored.insertOne(doc("{_id: 'thread'}"));
        Watched watched = watch(items().find());
        LiveCollection threads = items();

        threads.synthetic().update("thread", addToSet("typing", "ada"));
        watched.await("{_id: 'thread', typing: ['ada']}");
        Object id = threads.synthetic().insert(doc("{draft: true}"));
        watched.awaitIds("thread", id);
        threads.synthetic().remove("thread");
        watched.awaitIds(id);

        assertThat(stored.find()).containsExactly(doc("{_id: 'thread'}"));
    }

    @Test
    void syntheticMutationsOnExplicitChannelsAlsoReachQueriesById() {
        stored.insertOne(doc("{_id: 't', n: 0}"));
        LiveCollection observing = items();
        Watched company =
                watch(observing.withNamespace("company::7").withChannel("lobby").find());
        Watched byId = watch(observing.find(eq("t")));
        LiveCollection threads = items().withChannel("lobby", "company::7::items");

        threads.synthetic().update("t", inc("n", 1));
        threads.synthetic().update("t", set("done", true));

        company.await("{_id: 't', n: 1, done: true}");
        byId.await("{_id: 't', n: 1, done: true}");
    }
}
