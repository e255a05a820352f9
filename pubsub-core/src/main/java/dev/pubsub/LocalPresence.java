package dev.pubsub;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Presence on topics that have no route. */
final class LocalPresence implements Presence {
    private final Map<String, Roll> rolls = new HashMap<>();

    @Override
    public CompletableFuture<Void> put(String topic, Member member) {
        return change(topic, roll -> roll.set(member.id(), member));
    }

    @Override
    public void remove(String topic, String member) {
        change(topic, roll -> roll.set(member, null));
    }

    @Override
    public CompletableFuture<Void> watch(String topic, Mailbox watcher) {
        return change(topic, roll -> roll.watch(watcher));
    }

    @Override
    public void unwatch(String topic, Mailbox watcher) {
        change(topic, roll -> roll.unwatch(watcher));
    }

    @Override
    public synchronized CompletableFuture<List<Member>> members(String topic) {
        Roll roll = rolls.get(topic);
        return CompletableFuture.completedFuture(roll == null ? List.of() : roll.members());
    }

    private synchronized CompletableFuture<Void> change(String topic, Consumer<Roll> change) {
        Roll roll = rolls.computeIfAbsent(topic, unused -> new Roll());
        change.accept(roll);
        if (roll.isUnused()) {
            rolls.remove(topic);
        }
        return CompletableFuture.completedFuture(null);
    }
}
