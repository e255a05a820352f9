package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Updates.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.awaitility.Awaitility;
import org.bson.Document;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An observer answers a change that its maker, held up halfway, has passed to only one of its queries and the bus. */
class AnswersTest extends LiveFixture {
    private static final String ANSWERED = "{_id: 1, call: 'answered'}";

    private final HookedBus hooked = new HookedBus(bus());
    private final LiveCollection here = patientItems(hooked.bus);
    private final AtomicBoolean answering = new AtomicBoolean();

    @BeforeEach
    void store() {
        stored.insertOne(doc("{_id: 1, call: 'idle'}"));
    }

    @Test
    void anAnswerFromThisNodeFollowsTheWriteOnOtherNodes() {
        Watched far = watch(items().find());
        Watched near = watch(here.find());
        answerFrom(here);

        hooked.beforeNextBroadcast(this::giveTheAnswerAHeadStart);
        here.updateOne(eq(1), set("call", "ringing"));

        near.await(ANSWERED);
        expectLastingAnswer(here, far);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAnswerFromElsewhereFollowsTheSyntheticChangeOnThisNode(boolean sameBus) {
        LiveCollection there = node(sameBus ? hooked.bus : bus()).collection("items");
        Watched far = watch(there.find());
        Watched near = watch(here.find());
        answerFrom(there);

        hooked.afterNextBroadcast(this::giveTheAnswerAHeadStart);
        here.synthetic().update(1, set("call", "ringing"));

        far.await(ANSWERED);
        expectLastingAnswer(there, near);
    }

    @Test
    void anInlineDispatcherDoesNotWaitForTheWriteOfItsOwnThread() {
        hooked.bus.on("items").inline().subscribe(message -> {
            if (!answering.getAndSet(true)) {
                here.synthetic().update(1, set("call", "answered"));
            }
        });

        CompletableFuture<?> write = CompletableFuture.runAsync(() -> here.updateOne(eq(1), set("call", "ringing")));

        assertThat(write).succeedsWithin(Duration.ofSeconds(20));
        assertThat(answering).isTrue();
    }

    @Test
    void anEventDoesNotHoldTheExecutorOnWhichASyntheticChangeWaitsForRoom() {
        ExecutorService only = Executors.newSingleThreadExecutor();
        closing(only::shutdownNow);
        HookedBus narrow = new HookedBus(closing(
                PubSub.builder().route("*", network.adapter()).executor(only).build()));
        LiveCollection items = patientItems(narrow.bus);
        Watched near = watch(items.find());
        narrow.bus.on("items").queueLimit(1, 1 << 20).subscribe(message -> {});
        CompletableFuture<Void> busy = new CompletableFuture<>();
        closing(() -> busy.complete(null));
        only.execute(busy::join);
        here.synthetic().update(1, set("theirs", true));
        eventually(() -> assertThat(narrow.bus.stats().messagesIn()).isPositive());

        narrow.beforeNextBroadcast(() -> busy.complete(null));
        items.synthetic().update(1, set("ours", true));

        eventually(() -> assertThat(near.query().documents().get(0)).containsKeys("theirs", "ours"));
    }

    private void answerFrom(LiveCollection node) {
        node.find().observe(new Observer() {
            @Override
            public void changed(Document before, Document after) {
                if (after.get("call").equals("ringing") && !answering.getAndSet(true)) {
                    node.synthetic().update(1, set("call", "answered"));
                }
            }
        });
    }

    private void giveTheAnswerAHeadStart() {
        Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .during(Duration.ofMillis(300))
                .untilTrue(answering);
    }

    /** The insert follows all that the node has sent, so nothing is left to undo the answer. */
    private static void expectLastingAnswer(LiveCollection node, Watched watched) {
        node.insertOne(doc("{_id: 2}"));
        watched.await(ANSWERED, "{_id: 2}");
    }
}
