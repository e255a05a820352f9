package dev.pubsub.testkit;

import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Host;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Log;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Registry;
import dev.pubsub.spi.Slice;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands between core and a real adapter, so that every backend meets the same faults. It only ever delays, drops or
 * breaks: it repairs nothing.
 *
 * <p>Its monitor guards {@code held}, and is never held while core or the adapter is called.
 */
final class FaultyAdapter implements Adapter {
    private final Adapter real;
    private final Set<FaultyLink> links = ConcurrentHashMap.newKeySet();
    private final Set<Trap> armed = ConcurrentHashMap.newKeySet();
    private final AtomicInteger connects = new AtomicInteger();
    private final AtomicInteger batches = new AtomicInteger();
    private volatile boolean down;
    private volatile boolean closed;
    private @Nullable Queue<Runnable> held;

    /** A fault that strikes once, when its moment comes. */
    enum Trap {
        /** The backend takes a batch, and the link breaks before the answer. */
        LOSE_ANSWER,
        /** The link breaks before a batch reaches the backend. */
        LOSE_BATCH,
        /** The link breaks right after handing over a slice. */
        CUT_AFTER_SLICE,
        /** The link breaks while a subscribe is unanswered. */
        CUT_IN_SUBSCRIBE
    }

    FaultyAdapter(Adapter real) {
        this.real = real;
    }

    /** Breaks the open links. New ones work. */
    void cut() {
        List.copyOf(links).forEach(FaultyLink::sever);
    }

    /** Breaks the open links, and lets no other be made until healed. */
    void disconnect() {
        down = true;
        cut();
    }

    /** Makes the open links drop their pushes, and the answers that come the same way, without telling anyone. */
    void silence() {
        links.forEach(link -> link.deaf = true);
    }

    /** Holds back those pushes and answers until healed. */
    synchronized void freeze() {
        held = new ArrayDeque<>();
    }

    void heal() {
        down = false;
        for (Runnable next; (next = nextHeld()) != null; ) {
            next.run();
        }
    }

    void arm(Trap trap) {
        armed.add(trap);
    }

    void awaitSprung(Trap trap) {
        Wait.until(trap + " strikes", () -> !armed.contains(trap));
    }

    /** Whether a working link has confirmed an interest in the topic. */
    boolean listensTo(String topic) {
        return links.stream()
                .filter(link -> !link.deaf && link.partition == partitionOf(topic))
                .flatMap(link -> link.interests.stream())
                .anyMatch(interest -> interest.matches(topic));
    }

    int connects() {
        return connects.get();
    }

    int batches() {
        return batches.get();
    }

    boolean isClosed() {
        return closed && links.isEmpty();
    }

    @Override
    public CompletionStage<Link> connect(int partition, Receiver receiver) {
        connects.incrementAndGet();
        FaultyLink link = new FaultyLink(partition, receiver);
        return down
                ? CompletableFuture.failedFuture(injected())
                : real.connect(partition, link).thenApply(link::open);
    }

    @Override
    public String server() {
        return real.server();
    }

    @Override
    public Set<Capability> capabilities() {
        return real.capabilities();
    }

    @Override
    public int partitions() {
        return real.partitions();
    }

    @Override
    public int partitionOf(String topic) {
        return real.partitionOf(topic);
    }

    @Override
    public int maxPayload() {
        return real.maxPayload();
    }

    @Override
    public void attach(Host host) {
        real.attach(host);
    }

    @Override
    public void close() {
        real.close();
        closed = true;
    }

    private synchronized @Nullable Runnable nextHeld() {
        Runnable next = held == null ? null : held.poll();
        if (next == null) {
            held = null;
        }
        return next;
    }

    private synchronized boolean hold(Runnable inbound) {
        return held != null && held.add(inbound);
    }

    private static IOException injected() {
        return new IOException("the test broke the connection");
    }

    /** Is core's link and the real link's receiver. */
    private final class FaultyLink implements Link, Receiver {
        final int partition;
        final Set<Interest> interests = ConcurrentHashMap.newKeySet();
        volatile boolean deaf;
        private final Receiver core;
        private final CompletableFuture<Link> opened = new CompletableFuture<>();

        FaultyLink(int partition, Receiver core) {
            this.partition = partition;
            this.core = core;
        }

        Link open(Link link) {
            opened.complete(link);
            links.add(this);
            if (down) {
                sever();
            }
            return this;
        }

        void sever() {
            deaf = true;
            core.broken(injected());
        }

        @Override
        public CompletionStage<Void> subscribe(Set<Interest> added) {
            Set<Interest> copy = Set.copyOf(added);
            CompletionStage<Void> answer = opened.join().subscribe(added);
            if (armed.remove(Trap.CUT_IN_SUBSCRIBE)) {
                sever();
            }
            return relay(answer.thenRun(() -> interests.addAll(copy)));
        }

        @Override
        public CompletionStage<Void> unsubscribe(Set<Interest> removed) {
            interests.removeAll(removed);
            return relay(opened.join().unsubscribe(removed));
        }

        @Override
        public Executor sendingThread() {
            return opened.join().sendingThread();
        }

        @Override
        public boolean pipelines() {
            return opened.join().pipelines();
        }

        @Override
        public CompletionStage<Void> broadcast(Batch batch) {
            return send(() -> opened.join().broadcast(batch));
        }

        @Override
        public CompletionStage<Void> broadcastBehind(Batch batch) {
            return send(() -> opened.join().broadcastBehind(batch));
        }

        private CompletionStage<Void> send(Supplier<CompletionStage<Void>> broadcast) {
            batches.incrementAndGet();
            if (armed.remove(Trap.LOSE_BATCH)) {
                sever();
                return new CompletableFuture<>();
            }
            if (armed.remove(Trap.LOSE_ANSWER)) {
                deaf = true;
                return relay(broadcast.get().whenComplete((stored, failure) -> sever()));
            }
            return relay(broadcast.get());
        }

        @Override
        public CompletionStage<Void> mark() {
            return relay(opened.join().mark());
        }

        @Override
        public Log log() {
            return opened.join().log();
        }

        @Override
        public Registry registry() {
            return opened.join().registry();
        }

        @Override
        public void close() {
            links.remove(this);
            opened.join().close();
        }

        @Override
        public void receive(Slice slice, @Nullable String entry) {
            inbound(() -> {
                core.receive(slice, entry);
                if (armed.remove(Trap.CUT_AFTER_SLICE)) {
                    sever();
                }
            });
        }

        @Override
        public void progress(String entry) {
            inbound(() -> core.progress(entry));
        }

        @Override
        public void gap(String reason) {
            inbound(() -> core.gap(reason));
        }

        @Override
        public void skipped(String reason) {
            inbound(() -> core.skipped(reason));
        }

        @Override
        public void broken(Throwable cause) {
            inbound(() -> core.broken(cause));
        }

        private CompletionStage<Void> relay(CompletionStage<Void> answer) {
            CompletableFuture<Void> passed = new CompletableFuture<>();
            answer.whenComplete((done, failure) -> inbound(() -> {
                if (failure == null) {
                    passed.complete(null);
                } else {
                    passed.completeExceptionally(failure);
                }
            }));
            return passed;
        }

        private void inbound(Runnable event) {
            Runnable unlessDeaf = () -> {
                if (!deaf) {
                    event.run();
                }
            };
            if (!hold(unlessDeaf)) {
                unlessDeaf.run();
            }
        }
    }
}
