package dev.pubsub.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.spi.RefusedException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Presence when a link ends, or a call is refused, between two of its steps. */
class PresenceRacesTest extends Rig {
    private static final Duration LEASE = Duration.ofSeconds(6);

    @Test
    void rule15_aWatcherConvergesWhenAPartWasRefused() {
        PubSub node = node(builder -> builder.lease(LEASE));
        Recorder watcher = watch(node());
        Subscription ada = join(node, "ada");
        watcher.expect("join ada");
        spy(node).bendOnce("broadcast", Spy.failing(new RefusedException("not now", null)));
        ada.close();
        assertThat(node.members("t")).isEmpty();
        watcher.expect("join ada", "part ada");
    }

    @Test
    void rule15_aWatcherConvergesWhenAJoinWasRefused() {
        PubSub node = node(builder -> builder.lease(LEASE));
        Recorder watcher = watch(node());
        spy(node).bendOnce("broadcast", Spy.failing(new RefusedException("not now", null)));
        join(node, "ada");
        watcher.expect("join ada");
    }

    @Test
    void rule15_aLastingRefusalDoesNotRewriteAllMembersAtEveryRenewal() {
        PubSub node = node(builder -> builder.lease(Duration.ofSeconds(1)));
        spy(node).bend("broadcast", Spy.failing(new RefusedException("never", null)));
        join(node, "ada");
        await().until(() -> spy(node).calls("renew") >= 20);
        assertThat(spy(node).calls("register")).isLessThan(10);
    }

    @Test
    void rule15_aMemberWhoseNodeChangesItsLeaseAgainDuringAReadIsNotParted() {
        PubSub member = node(builder -> builder.lease(LEASE));
        PubSub node = node();
        Recorder watcher = watch(node);
        join(member, "ada");
        watcher.expect("join ada");
        CompletableFuture<Void> reading = new CompletableFuture<>();
        CompletableFuture<Void> read = new CompletableFuture<>();
        spy(node).bendOnce("rows", rows -> {
            reading.complete(null);
            return read.thenCompose(unused -> rows.get());
        });
        // Each refused part has the node replace its lease, and the watcher gets no hint of that.
        spy(member).bend("broadcast", Spy.failing(new RefusedException("never", null)));
        member.on("u").name("bob").subscribe(message -> {}).close();
        done(reading);
        int leases = spy(member).calls("register");
        member.on("u").name("eve").subscribe(message -> {}).close();
        await().until(() -> spy(member).calls("register") > leases);
        member.members("t"); // Behind the release of the old lease.
        read.complete(null);

        assertThat(node.members("t")).hasSize(1);
        stays().until(() -> watcher.lines().equals(List.of("join ada")));
    }

    @Test
    void rule15_aShortBreakDoesNotBlindAWatcherWithALongLease() {
        PubSub dying = node(builder -> builder.lease(LEASE));
        PubSub node = node(builder -> builder.lease(Duration.ofMinutes(10)));
        Recorder watcher = watch(node);
        join(dying, "ada");
        watcher.awaitLine("join ada");
        reconnect(node);
        network.cut(dying);
        watcher.awaitLine("part ada");
    }

    @Test
    void rule15_listingMembersDoesNotPutOffThePartOfADeadNode() {
        PubSub dying = node(builder -> builder.lease(LEASE));
        PubSub node = node(builder -> builder.lease(Duration.ofMinutes(10)));
        Recorder watcher = watch(node);
        join(dying, "ada");
        watcher.awaitLine("join ada");
        network.cut(dying);
        await().until(() -> node.members("t").isEmpty());
        watcher.awaitLine("part ada");
    }

    @Test
    void rule15_aMemberThatClosedAsItsLinkBrokeDoesNotJoinAgain() {
        PubSub member = node();
        PubSub node = node();
        Recorder watcher = watch(node);
        Subscription ada = join(member, "ada");
        watcher.expect("join ada");
        CompletableFuture<Void> releasing = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        spy(member).bendOnce("write", Spy.failing(new IOException("broken")));
        spy(member).bendOnce("release", release -> {
            releasing.complete(null);
            return released.thenCompose(unused -> release.get());
        });
        ada.close();
        done(releasing);
        send(member, "t", "behind the hints");
        watcher.awaitLine("behind the hints");
        reconnect(node);
        released.complete(null);

        join(member, "bob");
        watcher.awaitLine("join bob");
        watcher.awaitLine("part ada");
        assertThat(watcher.lines()).containsOnlyOnce("join ada");
    }

    @Test
    void rule14_closeEndsAListingThatWaitsForTheServer() {
        PubSub node = node();
        cut(node);
        Future<?> listing = runInThread(() -> refusal(() -> node.members("t")).hasMessageContaining("closed"));
        stays().until(() -> !listing.isDone());
        node.close();
        done(listing);
    }

    /** Returns once the node has read its topics again. */
    private void reconnect(PubSub node) {
        cut(node);
        network.heal(node);
        node.members("t");
    }
}
