package dev.pubsub;

import dev.pubsub.internal.Threads;
import dev.pubsub.spi.Registry;
import dev.pubsub.spi.Slice;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Presence through an adapter's registry. One thread owns the {@link Registration}, the {@link Roster} and the other
 * fields here, and makes every call to the registry; other threads post commands to it.
 */
final class RegistryPresence implements Presence {
    private record Query<T>(Function<RegistryCalls, T> read, CompletableFuture<T> answer) {
        void run(RegistryCalls registry) {
            if (!answer.isDone()) {
                answer.complete(read.apply(registry));
            }
        }
    }

    private final String server;
    private final Registration registration;
    private final Roster roster;
    private final BlockingQueue<Runnable> commands = new LinkedBlockingQueue<>();
    private final Queue<Query<?>> queries = new ArrayDeque<>();
    private final Thread thread = Threads.daemon("presence", this::work);
    private @Nullable RegistryCalls registry;
    private String lastRefusal = "";
    private boolean left;

    RegistryPresence(Backend backend, Identity identity) {
        server = backend.server;
        registration = new Registration(backend, identity);
        roster = new Roster(identity.beat());
    }

    void start() {
        thread.start();
    }

    @Override
    public CompletableFuture<Void> put(String topic, Member member) {
        return post(written -> registration.put(topic, member, written));
    }

    @Override
    public void remove(String topic, String member) {
        commands.add(() -> registration.remove(member));
    }

    @Override
    public CompletableFuture<Void> watch(String topic, Mailbox watcher) {
        return post(snapshotGiven -> roster.watch(topic, watcher, snapshotGiven));
    }

    @Override
    public void unwatch(String topic, Mailbox watcher) {
        commands.add(() -> roster.unwatch(topic, watcher));
    }

    @Override
    public CompletableFuture<List<Member>> members(String topic) {
        return query(calls -> roster.members(calls, topic));
    }

    CompletableFuture<List<Registry.Lease>> leases() {
        return query(calls -> calls.call(Registry::leases));
    }

    void linkJoined(Session link) {
        commands.add(() -> registry = new RegistryCalls(link));
    }

    void hinted(Slice hints) {
        commands.add(() -> hints.payloads()
                .forEach(payload -> Hint.decode(payload).ifPresent(hint -> roster.hint(hints.topic(), hint))));
    }

    void hintsMayBeLost() {
        commands.add(roster::readAllAgain);
    }

    void ownHintLost(Hint hint) {
        commands.add(() -> registration.makeUpAtRenewal(hint));
    }

    /** Parts this node, if the registry can be reached; otherwise its lease will. Then the thread ends. */
    CompletableFuture<Void> leave() {
        return post(done -> {
            left = true;
            attempt(registration::leave);
            failQueries(new IllegalStateException("this PubSub is closed"));
            done.complete(null);
        });
    }

    void join(Deadline deadline) {
        Threads.join(thread, deadline.nanoTime());
    }

    private <T> CompletableFuture<T> query(Function<RegistryCalls, T> read) {
        return post(answer -> queries.add(new Query<>(read, answer)));
    }

    private <T> CompletableFuture<T> post(Consumer<CompletableFuture<T>> command) {
        CompletableFuture<T> result = new CompletableFuture<>();
        commands.add(() -> command.accept(result));
        return result;
    }

    private void work() {
        try {
            while (!left) {
                // A fraction of a beat, so that what is due is never much late.
                Runnable command = commands.poll(roster.beat().toNanos() / 4, TimeUnit.NANOSECONDS);
                // Only those that are here now, so that a stream of commands cannot starve the renewals.
                for (int more = commands.size();
                        command != null;
                        command = more-- > 0 && !left ? commands.poll() : null) {
                    command.run();
                }
                queries.removeIf(query -> query.answer.isDone());
                if (!left) {
                    attempt(this::keepUp);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void keepUp(RegistryCalls calls) {
        Duration grace = registration.keepUp(calls, roster.beat());
        if (!grace.isZero()) {
            roster.partNobodyFor(grace);
        }
        registration.write(calls);
        if (roster.keepUp(calls)) {
            commands.add(() -> {});
        }
        for (; !queries.isEmpty(); queries.remove()) {
            queries.element().run(calls);
        }
    }

    /** Whatever a broken link cuts short is still due, and is done on the next one. */
    private void attempt(Consumer<RegistryCalls> step) {
        RegistryCalls calls = registry;
        if (calls == null || !calls.session().isOpen()) {
            return;
        }
        try {
            step.accept(calls);
        } catch (RuntimeException e) {
            if (calls.session().isOpen()) {
                refused(Session.unwrap(e));
            }
        }
    }

    void refusedConnection(Throwable refusal) {
        commands.add(() -> failWaiters(refusal));
    }

    private void refused(Throwable refusal) {
        String reason = Backend.describe(refusal);
        if (!reason.equals(lastRefusal)) {
            lastRefusal = reason;
            Reporter.LOG.error("Cannot use the registry on {}: {}", server, reason);
        }
        failWaiters(refusal);
    }

    private void failWaiters(Throwable refusal) {
        registration.refused(refusal);
        roster.refused(refusal);
        failQueries(refusal);
    }

    private void failQueries(Throwable cause) {
        queries.forEach(query -> query.answer.completeExceptionally(cause));
    }
}
