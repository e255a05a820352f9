package dev.pubsub.live;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.WriteConcern;
import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.event.CommandListener;
import com.mongodb.event.CommandStartedEvent;
import com.mongodb.event.CommandSucceededEvent;
import dev.pubsub.PubSub;
import dev.pubsub.local.LocalNetwork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.bson.Document;
import org.bson.UuidRepresentation;
import org.junit.jupiter.api.AfterEach;

/** A fresh database on a real server, nodes on a local network, and a view of what the driver sends. */
abstract class LiveFixture {
    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static final Queue<String> COMMANDS = new ConcurrentLinkedQueue<>();
    private static final Map<String, Runnable> AFTER_NEXT = new ConcurrentHashMap<>();

    static final String APPLICATION = "live-tests";
    static final MongoClient CLIENT = MongoClients.create(MongoClientSettings.builder()
            .applyConnectionString(new ConnectionString(Servers.replicaSet().uri("test")))
            .applicationName(APPLICATION)
            .writeConcern(WriteConcern.W1)
            .retryReads(false)
            .retryWrites(false)
            .uuidRepresentation(UuidRepresentation.STANDARD)
            .addCommandListener(new CommandListener() {
                @Override
                public void commandStarted(CommandStartedEvent event) {
                    COMMANDS.add(event.getCommandName());
                }

                @Override
                public void commandSucceeded(CommandSucceededEvent event) {
                    Runnable action = AFTER_NEXT.remove(event.getCommandName());
                    if (action != null) {
                        action.run();
                    }
                }
            })
            .build());

    final MongoDatabase database = CLIENT.getDatabase("live" + DATABASES.incrementAndGet());
    final MongoCollection<Document> stored = database.getCollection("items");
    final LocalNetwork network = LocalNetwork.create();
    private final Deque<AutoCloseable> open = new ConcurrentLinkedDeque<>();
    private final List<Recorder> recorders = new CopyOnWriteArrayList<>();

    /** A query with the list that its callbacks build. */
    record Watched(LiveQuery query, Recorder recorder) {
        List<Object> ids() {
            return query.documents().stream().map(each -> each.get("_id")).toList();
        }

        void awaitIds(Object... ids) {
            eventually(() -> {
                assertThat(ids()).containsExactly(ids);
                assertThat(recorder.list()).isEqualTo(query.documents());
            });
        }

        void await(String... documents) {
            await(docs(documents));
        }

        void await(FindIterable<Document> fresh) {
            await(fresh.into(new ArrayList<>()));
        }

        void await(List<Document> documents) {
            eventually(() -> {
                assertThat(query.documents()).isEqualTo(documents);
                assertThat(recorder.list()).isEqualTo(documents);
            });
        }

        /** Waits for exactly these callbacks since the last look. */
        void awaitCalls(String... calls) {
            eventually(() -> assertThat(recorder.calls()).containsExactly(calls));
            recorder.forgetCalls();
        }
    }

    @AfterEach
    void closeAll() throws Exception {
        AFTER_NEXT.clear();
        failCommand("off", "{}");
        while (!open.isEmpty()) {
            open.pop().close();
        }
        recorders.forEach(recorder -> assertThat(recorder.faults()).isEmpty());
    }

    <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    PubSub bus() {
        return closing(PubSub.builder().route("*", network.adapter()).build());
    }

    LiveDatabase node(PubSub bus) {
        return closing(LiveDatabase.create(bus, database));
    }

    LiveDatabase node() {
        return node(bus());
    }

    /** The collection with a timeout so long that a wait which needs it fails the test. */
    LiveCollection patientItems(PubSub bus) {
        return closing(LiveDatabase.builder(bus, database)
                        .timeout(Duration.ofMinutes(1))
                        .build())
                .collection("items");
    }

    /** The collection on a node of its own. */
    LiveCollection items() {
        return node().collection("items");
    }

    Watched watch(LiveFind find) {
        return watch(find, new Recorder());
    }

    Watched watch(LiveFind find, Recorder recorder) {
        recorders.add(recorder);
        LiveQuery query = find.observe(recorder);
        recorder.forgetCalls();
        return new Watched(query, recorder);
    }

    List<ChangeEvent> events(LiveCollection collection) {
        List<ChangeEvent> events = new CopyOnWriteArrayList<>();
        collection.events(events::add);
        return events;
    }

    /** Runs an action once the server has answered the next such command, before its caller has the answer. */
    static void afterNext(String command, Runnable action) {
        AFTER_NEXT.put(command, action);
    }

    /** The commands that the driver sends while the action runs. */
    static List<String> commandsDuring(Runnable action) {
        COMMANDS.clear();
        action.run();
        return List.copyOf(COMMANDS);
    }

    /** Has the server fail commands of these tests. */
    static void failCommand(Object mode, String data) {
        CLIENT.getDatabase("admin")
                .runCommand(new Document("configureFailPoint", "failCommand")
                        .append("mode", mode)
                        .append("data", doc(data).append("appName", APPLICATION)));
    }

    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(Long.getLong("live.patience", 30)))
                .untilAsserted(assertion);
    }

    static Document doc(String json) {
        return Document.parse(json);
    }

    static List<Document> docs(String... json) {
        return Arrays.stream(json).map(Document::parse).toList();
    }

    /** Documents {@code {_id: i, n: i}}. */
    static List<Document> numbered(int from, int to) {
        List<Document> documents = new ArrayList<>();
        for (int i = from; i < to; i++) {
            documents.add(new Document("_id", i).append("n", i));
        }
        return documents;
    }
}
