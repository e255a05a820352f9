package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Updates.set;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.awaitility.Awaitility;
import org.bson.Document;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An observer answers a change that its maker, held up halfway, has passed to only one of its queries and the bus. */
class AnswersTest extends LiveFixture {
    private static final String ANSWERED = "{_id: 1, call: 'answered'}";

    private final HookedBus hooked = new HookedBus(bus());
    private final LiveCollection here = node(hooked.bus).collection("items");
    private final LiveCollection there = items();
    private final AtomicBoolean answering = new AtomicBoolean();

    @BeforeEach
    void store() {
        stored.insertOne(doc("{_id: 1, call: 'idle'}"));
    }

    @Test
    void anAnswerFromThisNodeFollowsTheWriteOnOtherNodes() {
        Watched far = watch(there.find());
        Watched near = watch(here.find());
        answerFrom(here);

        hooked.beforeNextBroadcast(this::giveTheAnswerAHeadStart);
        here.updateOne(eq(1), set("call", "ringing"));

        near.await(ANSWERED);
        expectLastingAnswer(here, far);
    }

    @Test
    void anAnswerFromAnotherNodeFollowsTheSyntheticChangeOnThisOne() {
        Watched far = watch(there.find());
        Watched near = watch(here.find());
        answerFrom(there);

        hooked.afterNextBroadcast(this::giveTheAnswerAHeadStart);
        here.synthetic().update(1, set("call", "ringing"));

        far.await(ANSWERED);
        expectLastingAnswer(there, near);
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
