package dev.pubsub.rules;

import static dev.pubsub.rules.Recorder.GAP;

import dev.pubsub.PubSub;
import dev.pubsub.spi.RefusedException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A batch that is sent again without the topics that the server denied. */
class DeniedTopicTest extends Rig {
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
