package dev.pubsub.rules;

import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.spi.RefusedException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A subscribe that is given up before the server answers it. */
class AbandonedSubscribeTest extends Rig {
    @Test
    void rule6_itsRefusalFailsNoBroadcast() {
        PubSub node = node();
        awaitConnected(node);
        CompletableFuture<Void> answer = new CompletableFuture<>();
        CompletableFuture<Void> slowNetwork = new CompletableFuture<>();
        spy(node).bendOnce("subscribe", call -> answer);
        spy(node).bendOnce("broadcast", call -> slowNetwork.thenCompose(unused -> call.get()));
        CompletableFuture<Subscription> forbidden = node.on("forbidden").subscribeAsync(recorder());
        await().until(() -> spy(node).interestCalls.contains("+forbidden"));
        CompletableFuture<Void> stored = node.broadcast("allowed", "kept");

        forbidden.cancel(false);
        answer.completeExceptionally(new RefusedException("no permission for this channel", null));
        slowNetwork.complete(null);

        done(stored);
    }
}
