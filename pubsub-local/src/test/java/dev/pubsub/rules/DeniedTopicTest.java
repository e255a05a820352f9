package dev.pubsub.rules;

import static dev.pubsub.rules.Recorder.GAP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.spi.RefusedException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Refusals that name some of the topics of a batch or of a subscribe. */
class DeniedTopicTest extends Rig {
    @Test
    void rule12_theOtherTopicsOfARefusedSubscribeCountAsSubscribed() {
        PubSub node = node();
        cut(node);
        CompletableFuture<?> denied = CompletableFuture.allOf(
                node.on("denied:1").subscribeAsync(recorder()),
                node.on("denied:2").subscribeAsync(recorder()));
        CompletableFuture<Subscription> kept = node.on("kept").subscribeAsync(recorder());
        CompletableFuture<Subscription> abandoned = node.on("abandoned").subscribeAsync(recorder());
        CompletableFuture<Void> answer = new CompletableFuture<>();
        spy(node).bendOnce("subscribe", call -> call.get().thenCompose(unused -> answer));
        network.heal(node);
        await().until(() -> spy(node).calls("subscribe") == 1);

        abandoned.cancel(false);
        answer.completeExceptionally(new RefusedException("no permission", null, Set.of("denied:1", "denied:2")));

        assertThat(denied).failsWithin(PATIENCE);
        done(kept);
        subscribe(node, "last");
        assertThat(spy(node).interestCalls)
                .containsExactlyInAnyOrder("+denied:1", "+denied:2", "+kept", "+abandoned", "-abandoned", "+last");
    }

    @Test
    void rule6_theRestReachesANodeThatSawTheStartOfTheBatchOnAnEarlierPrimary() {
        PubSub reader = node();
        Recorder recorder = recorder();
        reader.onPattern("t:*").subscribe(recorder);
        CompletableFuture<Void> failover = new CompletableFuture<>();
        spy(reader).bend("connect", call -> failover.thenCompose(unused -> call.get()));
        network.cutMidBatch(reader);
        PubSub sender = node();
        cut(sender);
        CompletableFuture<Void> denied = sender.broadcast("t:denied", "seen");
        CompletableFuture<Void> allowed = sender.broadcast("t:allowed", "unseen");
        spy(sender).bend("broadcast", call -> call.get().thenCompose(stored -> new CompletableFuture<>()));
        network.heal(sender);
        recorder.expect("seen");

        cut(sender);
        network.loseTail(1);
        spy(sender).bendOnce("broadcast", Spy.failing(new RefusedException("no permission", null, Set.of("t:denied"))));
        network.heal(sender);
        failover.complete(null);

        failure(denied).hasMessageContaining("no permission");
        done(allowed);
        send(sender, "t:allowed", "later");
        recorder.awaitLine("later");
        recorder.expect("seen", GAP, "unseen", "later");
    }
}
