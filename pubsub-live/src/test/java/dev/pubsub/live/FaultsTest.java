package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Projections.exclude;
import static com.mongodb.client.model.Updates.set;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCommandException;
import com.mongodb.MongoWriteConcernException;
import com.mongodb.WriteConcern;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.model.UpdateManyModel;
import com.mongodb.event.CommandListener;
import com.mongodb.event.CommandSucceededEvent;
import dev.pubsub.Dispatcher;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.testkit.ChildJvm;
import dev.pubsub.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.bson.Document;
import org.junit.jupiter.api.Test;

/** Bad input, and trouble in the bus, the database or a writer. */
class FaultsTest extends LiveFixture {

    @Test
    void anInvalidQueryFailsAtObserveWithTheServersReasonAndLeavesNothing() {
        PubSub bus = bus();
        LiveCollection items = node(bus).collection("items");
        Map<LiveFind, String> reasons = Map.of(
                items.find(doc("{a: {$bogus: 1}}")), "unknown operator: $bogus",
                items.find(doc("{a: {$in: 1}}")), "$in needs an array",
                items.find().projection(doc("{a: 1, b: 0}")), "exclusion on field b",
                items.find().projection(doc("{a: 1, 'a.b': 1}")), "Path collision",
                items.find().sort(doc("{a: 5}")), "$sort key ordering");
        reasons.forEach((find, reason) -> assertThatThrownBy(find::observe)
                .isInstanceOf(PubSubException.class)
                .hasMessageContainingAll("Cannot observe " + database.getName() + ".items", reason));
        assertThat(bus.stats().subscriptions()).isZero();
    }

    @Test
    void badSettingsAndMisuseGetOneClearError() {
        PubSub bus = bus();
        LiveDatabase live = node(bus);
        LiveCollection items = live.collection("items");
        refused(() -> items.find().limit(-1), "limit is -1");
        refused(() -> items.find().skip(-1), "skip is -1");
        refused(() -> items.find().poll(Duration.ZERO), "polling interval");
        refused(() -> items.withChannel(""), "channel must not be empty");
        refused(() -> live.collection(""), "name must not be empty");
        refused(() -> live.collection("items", config -> {}), "configure it once");
        refused(() -> LiveDatabase.create(bus, database.withWriteConcern(WriteConcern.UNACKNOWLEDGED)), "w=0");
        try (ClientSession session = CLIENT.startSession()) {
            session.startTransaction();
            refused(() -> items.withSession(session).insertOne(doc("{}")), "withTransaction");
        }
        LiveQuery query = items.find().observe();
        live.close();
        refused(() -> items.insertOne(doc("{}")), "closed");
        refused(() -> items.find().observe(), "closed");
        refused(query::refresh, "closed");
        assertThat(stored.countDocuments()).isZero();
    }

    private static void refused(ThrowingCallable call, String reason) {
        assertThatThrownBy(call).isInstanceOf(PubSubException.class).hasMessageContaining(reason);
    }

    @Test
    void anUndecodableEventCausesARequery() {
        Watched watched = watch(items().find());
        PubSub bus = bus();
        List<byte[]> payloads = List.of(
                new byte[0], "hello".getBytes(UTF_8), new byte[] {5, 0, 0, 0, 0}, new byte[] {-1, -1, -1, 127, 5, 'a', 0
                });
        for (byte[] payload : payloads) {
            stored.insertOne(doc("{}"));
            bus.broadcast("items", payload);
            watched.await(stored.find());
        }
    }

    @Test
    void aGapCausesARequery() {
        PubSub bus = bus();
        Watched watched = watch(node(bus).collection("items").find());
        network.freeze(bus);
        stored.insertOne(doc("{_id: 1}"));
        network.wipe();
        network.heal(bus);
        watched.awaitIds(1);
    }

    @Test
    void aFailedReadMakesTheQueryStaleAndIsRetried() {
        LiveCollection items = items();
        Watched watched = watch(items.find());
        failCommand("alwaysOn", "{failCommands: ['find'], errorCode: 8}");
        assertTimeout(Duration.ofSeconds(9), () -> items.insertOne(doc("{_id: 1}")));
        watched.awaitCalls("stale true");
        refused(watched.query()::refresh, "Cannot refresh");
        failCommand("off", "{}");
        watched.awaitCalls("added 1 at 0", "settled", "stale false");
    }

    @Test
    void aQueryThatFailsOnOneDocumentIsStaleAlone() {
        LiveCollection items = items();
        Watched dividing = watch(items.find(doc("{$expr: {$gt: [{$divide: [1, '$n']}, 0]}}")));
        Watched other = watch(items.find());
        items.insertOne(doc("{_id: 1, n: 0}"));
        dividing.awaitCalls("stale true");
        other.awaitCalls("added 1 at 0", "settled");
        items.updateOne(eq(1), set("n", 1));
        dividing.awaitCalls("added 1 at 0", "settled", "stale false");
    }

    @Test
    void observingInAnOutageFailsAndLeavesNothing() {
        network.stop();
        PubSub bus = bus();
        LiveDatabase live = closing(LiveDatabase.builder(bus, database)
                .timeout(Duration.ofMillis(100))
                .build());
        refused(() -> live.collection("items").find().observe(), "Cannot listen to the bus");
        eventually(() -> assertThat(bus.stats().subscriptions()).isZero());
    }

    @Test
    void writesThatTheBusRefusesSucceedAndAreAnnouncedLater() {
        Watched remote = watch(items().find());
        PubSub bus = closing(PubSub.builder()
                .route("*", network.adapter())
                .timeout(Duration.ofMillis(300))
                .build());
        LiveCollection items = node(bus).collection("items");
        Watched own = watch(items.find());
        items.insertOne(doc("{_id: 0}"));
        network.cut(bus);
        for (int size : new int[] {1 << 20, 1 << 10, 1}) {
            assertThatThrownBy(() -> {
                        while (true) {
                            bus.broadcast("filler", new byte[size]);
                        }
                    })
                    .isInstanceOf(PubSubException.class);
        }
        long accepted = bus.stats().messagesOut();
        numbered(1, 4).forEach(items::insertOne);
        assertThat(bus.stats().messagesOut()).isEqualTo(accepted);
        assertThat(own.ids()).containsExactly(0, 1, 2, 3);
        network.heal(bus);
        remote.awaitIds(0, 1, 2, 3);
        assertThat(remote.recorder().calls()).doesNotContain("stale true");
    }

    @Test
    void aWriteWhoseOutcomeIsUnknownIsAnnouncedNowAndLater() {
        stored.insertOne(doc("{_id: 1}"));
        Watched watched = watch(items().find());
        LiveCollection items = items();
        failCommand(
                doc("{times: 1}"), "{failCommands: ['update'], writeConcernError: {code: 64, errmsg: 'timed out'}}");
        assertThatThrownBy(() -> items.updateOne(eq(1), set("a", 1))).isInstanceOf(MongoWriteConcernException.class);
        watched.await("{_id: 1, a: 1}");
        stored.updateOne(eq(1), set("a", 2)); // As if the server had only now got round to it.
        watched.await("{_id: 1, a: 2}");
    }

    @Test
    void aBulkWriteOfOneModelThatFailsMidwayIsAnnounced() {
        stored.insertMany(docs("{_id: 1}", "{_id: 2}"));
        Watched watched = watch(items().find());
        LiveCollection items = items();
        stored.updateOne(eq(1), set("a", 1)); // As if the server had got this far.
        failCommand(doc("{times: 1}"), "{failCommands: ['update'], errorCode: 8}");
        assertThatThrownBy(() -> items.bulkWrite(List.of(new UpdateManyModel<>(doc("{}"), set("a", 1)))))
                .isExactlyInstanceOf(MongoCommandException.class);
        watched.await("{_id: 1, a: 1}", "{_id: 2}");
    }

    @Test
    void aDocumentTooLargeForAnEventIsRead() {
        Consumer<CollectionConfig> trusting = config -> config.protectAgainstRaces(false);
        Watched watched = watch(node().collection("items", trusting).find().projection(exclude("big")));
        node().collection("items", trusting).insertOne(new Document("_id", 1).append("big", new byte[9 << 20]));
        watched.await("{_id: 1}");
    }

    @Test
    void aWriterKilledBetweenItsWriteAndItsAnnouncementLeavesObserversRight() {
        Watched watched = watchOverRedis();
        // A hint could show the write, and this is about the writer's parting.
        try (ChildJvm writer = doomedWriter(false)) {
            writer.awaitLine("written"::equals);
            assertThat(stored.countDocuments()).isEqualTo(1);
            assertThat(watched.ids()).isEmpty();
            writer.kill();
        }
        watched.awaitIds("unannounced");
    }

    @Test
    void whatAKilledWritersHintShowedIsTakenBackIfItsWriteIsUndone() {
        Watched watched = watchOverRedis();
        stored.insertOne(doc("{_id: 'unannounced'}")); // So that no read can be too soon.
        try (ChildJvm writer = doomedWriter(true)) {
            writer.awaitLine("written"::equals);
            watched.awaitIds("unannounced");
            stored.deleteOne(eq("unannounced")); // As a failover would.
            writer.kill();
        }
        watched.awaitIds();
    }

    private Watched watchOverRedis() {
        PubSub bus = closing(PubSub.builder().route("*", redis()).build());
        return watch(node(bus).collection("items").find());
    }

    private ChildJvm doomedWriter(boolean hints) {
        String mongo = Servers.replicaSet().uri("test");
        return ChildJvm.start(DoomedWriter.class, redis(), mongo, database.getName(), Boolean.toString(hints));
    }

    private String redis() {
        return Servers.redis().uri() + "?namespace=" + database.getName();
    }

    /** Stops for good once the server has answered its insert. */
    public static final class DoomedWriter {
        public static void main(String[] args) {
            MongoClient client = MongoClients.create(MongoClientSettings.builder()
                    .applyConnectionString(new ConnectionString(args[1]))
                    .addCommandListener(new CommandListener() {
                        @Override
                        public void commandSucceeded(CommandSucceededEvent event) {
                            if (event.getCommandName().equals("insert")) {
                                System.out.println("written");
                                new CompletableFuture<Void>().join();
                            }
                        }
                    })
                    .build());
            PubSub bus = PubSub.builder()
                    .route("*", args[0])
                    .lease(Duration.ofSeconds(8))
                    .build();
            bus.subscribe(
                    "connected", message -> {}); // A first write does not wait long for a bus that is still starting.
            LiveDatabase.create(bus, client.getDatabase(args[2]))
                    .collection("items", config -> config.earlyHints(Boolean.parseBoolean(args[3])))
                    .insertOne(new Document("_id", "unannounced"));
        }
    }

    @Test
    void aWriterIsAMemberBeforeItsFirstWrite() {
        PubSub bus = bus();
        List<Member> members = new ArrayList<>();
        afterNext("insert", () -> members.addAll(bus.members("items::~control")));
        items().insertOne(doc("{}"));
        assertThat(members).hasSize(1);
    }

    @Test
    void aWriterWhoseMembershipWasRefusedTriesAgain() {
        RedisServer redis = Servers.redis();
        redis.command("ACL", "SETUSER", "writer", "off", ">secret", "~*", "&*", "+@all");
        String place = redis.address() + "?namespace=" + database.getName();
        PubSub bus = closing(
                PubSub.builder().route("*", "redis://writer:secret@" + place).build());
        LiveCollection items = node(bus).collection("items");
        items.insertOne(doc("{}"));
        refused(() -> bus.subscribe("any", message -> {}), "password");
        redis.command("ACL", "SETUSER", "writer", "on");
        PubSub other = closing(PubSub.builder().route("*", "redis://" + place).build());
        eventually(() -> {
            items.insertOne(doc("{}"));
            assertThat(other.members("items::~control")).hasSize(1);
        });
    }

    @Test
    void aWriterThatSaysGoodbyeCausesNoRequery() {
        PubSub bus = bus();
        Watched watched = watch(node(bus).collection("items").find());
        List<String> presence = new CopyOnWriteArrayList<>();
        bus.on("items::~control").withPresence().subscribe(new Dispatcher() {
            @Override
            public void dispatch(Message message) {}

            @Override
            public void onJoin(Member member) {
                presence.add("join");
            }

            @Override
            public void onPart(Member member) {
                presence.add("part");
            }
        });
        LiveDatabase writer = node();
        writer.collection("items").insertOne(doc("{_id: 1}"));
        eventually(() -> assertThat(presence).containsExactly("join"));
        stored.insertOne(doc("{_id: 'only a re-query finds this'}"));
        writer.close();
        eventually(() -> assertThat(presence).containsExactly("join", "part"));
        items().insertOne(doc("{_id: 2}"));
        watched.awaitIds(1, 2);
    }

    @Test
    void aBusWithNoRoutesServesOneProcess() {
        PubSub bus = closing(PubSub.create());
        Watched watched = watch(node(bus).collection("items").find());
        node(bus).collection("items").insertOne(doc("{_id: 1}"));
        watched.awaitIds(1);
    }
}
