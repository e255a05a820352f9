package dev.pubsub.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.Stats;
import dev.pubsub.Subscription;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UserCodeTest extends Rig {
    @Test
    void rule10_aDispatcherBroadcastsToItsOwnFullTopic() {
        PubSub node = node();
        Recorder recorder = recorder();
        node.on("t").queueLimit(2, 1024).subscribe(message -> {
            recorder.dispatch(message);
            if (message.text().equals("0")) {
                broadcastAll(node, "t", numbers(1, 20));
            }
        });
        node.broadcast("t", "0");
        recorder.expect(numbers(0, 20));
    }

    @Test
    void rule10_aDispatcherWaitsOnItsFutureEvenOnAnExecutorOfOneThread() {
        ExecutorService single = Executors.newSingleThreadExecutor();
        try {
            PubSub node = node(builder -> builder.executor(single));
            Recorder remote = subscribe(node(), "reply");
            node.subscribe("request", message -> {
                node.broadcast("reply", "first").join();
                node.subscribe("another", ignored -> {}).close();
                node.members("request");
                node.broadcast("reply", "second").join();
            });
            send(node(), "request", "");
            remote.expect("first", "second");
            node.close();
            assertThat(single.isShutdown()).isFalse();
        } finally {
            single.shutdownNow();
        }
    }

    @Test
    void rule10_aFutureCallbackMayBlockAndWaitOnAnotherFuture() {
        PubSub node = node();
        cut(node);
        CompletableFuture<Void> nested = node.broadcast("t", "outer").thenRun(() -> send(node, "t", "inner"));
        network.heal(node);
        done(nested);
    }

    @Test
    void rule10_aBlockedFutureCallbackHoldsUpNoOtherFutureOfItsBatch() {
        PubSub node = node();
        cut(node);
        CompletableFuture<Void> first = node.broadcast("t", "first");
        CompletableFuture<Void> second = node.broadcast("t", "second");
        CompletableFuture<Void> waitsForSecond = first.thenRun(() -> done(second));
        network.heal(node);
        done(waitsForSecond);
    }

    @Test
    void rule10_userCodeNeverRunsOnTheAdaptersThread() {
        ExecutorService io = Executors.newSingleThreadExecutor(task -> new Thread(task, "test-io"));
        Set<String> threads = ConcurrentHashMap.newKeySet();
        Runnable note = () -> threads.add(Thread.currentThread().getName());
        try {
            PubSub node = node();
            CompletableFuture<Void> open = new CompletableFuture<>();
            for (String method : List.of("subscribe", "mark", "broadcast")) {
                spy(node).bend(method, call -> open.thenComposeAsync(ignored -> call.get(), io));
            }
            CompletableFuture<Void> dispatched = new CompletableFuture<>();
            CompletableFuture<Void> subscribed = node.on("t")
                    .inline()
                    .subscribeAsync(message -> {
                        note.run();
                        dispatched.complete(null);
                    })
                    .thenRun(note);
            CompletableFuture<Void> stored = node.broadcast("u", "").thenRun(note);
            open.complete(null);
            // A thread that waits for a future may run its callbacks, so this one only looks.
            await().until(() -> subscribed.isDone() && stored.isDone());
            PubSub sender = node();
            spy(sender).bend("broadcast", call -> open.thenComposeAsync(ignored -> call.get(), io));
            send(sender, "t", "remote");
            done(dispatched);
            assertThat(threads).isNotEmpty().allMatch(name -> name.startsWith("pubsub-"));
            node.close();
        } finally {
            io.shutdownNow();
        }
    }

    @Test
    void rule10_theDefaultPoolGrowsWhenItsThreadsBlockButNotPast256() {
        PubSub node = build(builder());
        List<Recorder> blocked =
                Stream.generate(() -> recorder().blocking()).limit(300).toList();
        blocked.forEach(recorder -> node.subscribe("t", recorder));
        node.broadcast("t", "x");
        Supplier<Integer> running =
                () -> blocked.stream().mapToInt(Recorder::count).sum();
        await().until(() -> running.get() >= 256);
        stays().until(() -> running.get() == 256);
        blocked.forEach(Recorder::release);
        node.flush();
        assertThat(running.get()).isEqualTo(300);
    }

    @Test
    void rule10_futuresCompleteWhileEveryThreadOfThePoolWaitsForOne() {
        PubSub node = node();
        AtomicInteger waiting = new AtomicInteger();
        CountDownLatch stored = new CountDownLatch(300);
        for (int i = 0; i < 300; i++) {
            node.subscribe("t", message -> {
                waiting.incrementAndGet();
                send(node, "reply", "x");
                stored.countDown();
            });
        }
        cut(node);
        node.broadcastLocal("t", "go");
        await().until(() -> waiting.get() >= 256);
        network.heal(node);
        await().until(() -> stored.getCount() == 0);
    }

    @Test
    void rule10_dispatchersThatFillEachOthersQueuesDoNotDeadlock() {
        PubSub node = build(builder().timeout(PATIENCE.multipliedBy(2)));
        CyclicBarrier together = new CyclicBarrier(2);
        CountDownLatch received = new CountDownLatch(40);
        Map.of("a", "b", "b", "a")
                .forEach((topic, other) -> node.on(topic).queueLimit(2, 1024).subscribe(message -> {
                    if (message.text().equals("go")) {
                        together.await();
                        broadcastAll(node, other, numbers(0, 20));
                    } else {
                        received.countDown();
                    }
                }));
        node.broadcast("a", "go");
        node.broadcast("b", "go");
        await().until(() -> received.getCount() == 0);
    }

    @Test
    void rule10_aBusySubscriptionSharesAnExecutorOfOneThread() {
        ExecutorService single = Executors.newSingleThreadExecutor();
        try {
            PubSub node = build(builder().executor(single));
            AtomicBoolean goOn = new AtomicBoolean(true);
            node.subscribe("busy", message -> {
                if (goOn.get()) {
                    node.broadcast("busy", "again");
                }
            });
            Recorder other = subscribe(node, "other");
            node.broadcast("busy", "start");
            node.broadcast("other", "served");
            other.expect("served");
            goOn.set(false);
            node.close();
        } finally {
            single.shutdownNow();
        }
    }

    @Test
    void rule10_dispatchersRunOnTheExecutorThatWasGiven() {
        Executor named = task -> new Thread(task, "mine").start();
        PubSub node = build(builder().executor(named));
        CompletableFuture<String> thread = new CompletableFuture<>();
        node.subscribe("t", message -> thread.complete(Thread.currentThread().getName()));
        node.broadcast("t", "");
        assertThat(done(thread)).isEqualTo("mine");
    }

    @Test
    void rule10_anExecutorThatRejectsForAWhileLosesNothing() {
        AtomicInteger rejections = new AtomicInteger(3);
        PubSub node = node(builder -> builder.executor(task -> {
            if (rejections.getAndDecrement() > 0) {
                throw new RejectedExecutionException("busy");
            }
            new Thread(task).start();
        }));
        Recorder recorder = subscribe(node, "t");
        send(node(), "t", "kept");
        recorder.expect("kept");
    }

    @Test
    void rule10_aDirectExecutorDoesNotPutDispatchersOnTheAdaptersThread() {
        PubSub node = node(builder -> builder.executor(Runnable::run));
        Recorder blocked = recorder().blocking();
        node.subscribe("t", blocked);
        PubSub sender = node();
        sender.broadcast("t", "stuck");
        blocked.expect("stuck");
        send(sender, "u", "the sender is not held up");
        send(node, "u", "nor is this node's link");
    }

    @Test
    void rule10_whateverACallbackThrowsIsReportedAndDeliveryGoesOn() {
        List<String> reports = new CopyOnWriteArrayList<>();
        PubSub node = node(builder -> builder.listener(new PubSub.Listener() {
            @Override
            public void onDispatcherError(String topic, Throwable error) {
                reports.add(topic + " " + error.getMessage());
                throw new IllegalStateException("the listener throws too");
            }
        }));
        Recorder recorder = recorder();
        node.subscribe("t", new Dispatcher() {
            @Override
            public void dispatch(Message message) throws Exception {
                switch (message.text()) {
                    case "checked" -> throw new IOException("checked");
                    case "error" -> throw new AssertionError("error");
                    default -> recorder.dispatch(message);
                }
            }

            @Override
            public void onGap(Gap gap) {
                throw new IllegalStateException("gap");
            }
        });
        PubSub sender = node();
        send(sender, "t", "checked", "error", "first");
        recorder.expect("first");
        network.wipe();
        send(sender, "t", "second");
        recorder.expect("first", "second");
        await().untilAsserted(() -> assertThat(reports).containsExactly("t checked", "t error", "t gap"));
        assertThat(node.stats().dispatcherErrors()).isEqualTo(3);
    }

    @Test
    void rule10_anInterruptThatADispatcherLeavesSetDoesNotReachTheNextDispatch() {
        PubSub node = build(builder());
        Recorder recorder = recorder().blocking();
        List<Boolean> interrupted = new CopyOnWriteArrayList<>();
        node.subscribe("t", message -> {
            interrupted.add(Thread.currentThread().isInterrupted());
            recorder.dispatch(message);
            Thread.currentThread().interrupt();
        });
        broadcastAll(node, "t", numbers(0, 3));
        recorder.release();
        node.flush();
        assertThat(interrupted).containsExactly(false, false, false);
    }

    @Test
    void rule10_aDispatcherSubscribesAndClosesItself() {
        PubSub node = node();
        Recorder second = recorder();
        AtomicInteger calls = new AtomicInteger();
        node.subscribe("t", new Dispatcher() {
            @Override
            public void dispatch(Message message) {
                calls.incrementAndGet();
                node.subscribe("u", second);
                node.unsubscribe("t", this);
                node.broadcast("u", "handed over");
            }
        });
        broadcastAll(node(), "t", numbers(0, 10));
        second.expect("handed over");
        node.flush();
        assertThat(calls).hasValue(1);
    }

    @Test
    void rule10_inlineRunsOnTheCallersThreadBeforeBroadcastReturns() {
        PubSub node = node();
        List<Thread> threads = new CopyOnWriteArrayList<>();
        node.on("t").inline().subscribe(message -> threads.add(Thread.currentThread()));
        node.onPattern("t*").inline().subscribe(message -> threads.add(Thread.currentThread()));
        node.broadcast("t", "");
        node.broadcastLocal("t", "");
        assertThat(threads).hasSize(4).containsOnly(Thread.currentThread());
    }

    @Test
    void rule10_anInlineExceptionIsReportedAndNeverReachesTheBroadcaster() {
        PubSub node = node();
        node.on("t").inline().subscribe(message -> {
            throw new IOException("broken");
        });
        List<Recorder> others = List.of(subscribe(node, "t"), subscribe(node(), "t"));
        send(node, "t", "arrives");
        others.forEach(recorder -> recorder.expect("arrives"));
        assertThat(node.stats().dispatcherErrors()).isOne();
    }

    @Test
    void rule4_anInlineDispatcherThatBroadcastsDoesNotReorderItsThreadsMessagesForOthers() {
        PubSub node = node();
        Recorder before = subscribe(node, "t");
        node.on("t").inline().subscribe(message -> {
            if (message.text().equals("outer")) {
                node.broadcast("t", "inner");
            }
        });
        Recorder after = subscribe(node, "t");
        Recorder pattern = recorder();
        node.onPattern("*").subscribe(pattern);
        Recorder remote = subscribe(node(), "t");
        node.broadcast("t", "outer");
        Stream.of(before, after, pattern, remote).forEach(recorder -> recorder.expect("outer", "inner"));
    }

    @Test
    void rule10_anInlineDispatcherClosesItselfWithoutWaiting() {
        PubSub node = build(builder().timeout(PATIENCE.multipliedBy(2)));
        AtomicReference<Subscription> self = new AtomicReference<>();
        self.set(node.on("t").inline().subscribe(message -> self.get().close()));
        done(runInThread(() -> node.broadcast("t", "")));
        assertThat(node.stats().subscriptions()).isZero();
    }

    @Test
    void rule10_theListenerHearsOfConnectionsAndGapsInOrderAndMayBlock() {
        List<String> heard = new CopyOnWriteArrayList<>();
        CompletableFuture<Void> unblock = new CompletableFuture<>();
        PubSub node = node(builder -> builder.listener(new PubSub.Listener() {
            @Override
            public void onConnected(String server) {
                heard.add("up " + server);
            }

            @Override
            public void onDisconnected(String server, PubSubException cause) {
                heard.add("down " + server);
                done(unblock);
            }

            @Override
            public void onGap(Gap gap) {
                heard.add("gap " + gap.topic());
            }
        }));
        Recorder recorder = subscribe(node, "t");
        cut(node);
        int attempts = spy(node).calls("connect");
        await().until(() -> spy(node).calls("connect") > attempts + 2);
        network.heal(node);
        send(node(), "t", "flows");
        recorder.expect("flows");
        unblock.complete(null);
        await().untilAsserted(() -> assertThat(heard).containsExactly("up local", "down local", "up local"));
        network.wipe();
        await().untilAsserted(() -> assertThat(heard).containsOnlyOnce("gap t"));
    }

    @Test
    void rule13_statsCountWhatHappened() {
        PubSub node = node();
        List<Recorder> recorders = List.of(subscribe(node, "t"), recorder());
        node.onPattern("t*").subscribe(recorders.get(1));
        send(node, "t", "12345");
        node.broadcastLocal("t", "12");
        send(node(), "t", "123");
        recorders.forEach(recorder -> recorder.expect("12345", "12", "123"));
        spy(node).receiver.skipped("not a frame");
        Stats.Connection up = new Stats.Connection("local", true, Optional.empty());
        await().untilAsserted(() ->
                assertThat(node.stats()).isEqualTo(new Stats(2, 7, 1, 3, 2, 0, 0, 0, 0, 0, 0, 1, List.of(up))));
        cut(node);
        node.broadcast("u", "kept");
        assertThat(node.stats().outboxMessages()).isOne();
        assertThat(node.stats().connections().get(0).problem().orElseThrow()).contains("cut off");
        network.heal(node);
        await().untilAsserted(() -> assertThat(node.stats().connections()).containsExactly(up));
        assertThat(node.stats().reconnects()).isOne();
    }
}
