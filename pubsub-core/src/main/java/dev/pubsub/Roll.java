package dev.pubsub;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One topic's members as this node sees them, and the watchers to tell. Events are differences from what it holds, so
 * there is never a double join or part, and nothing can fall between a snapshot and the changes. For one thread at a time.
 */
final class Roll {
    private final Map<String, Member> members = new LinkedHashMap<>();
    private final Set<Mailbox> watchers = new LinkedHashSet<>();

    void watch(Mailbox watcher) {
        watchers.add(watcher);
        long now = System.currentTimeMillis();
        members.forEach((id, member) -> watcher.addChange(id, new Item.Change(null, member, now)));
    }

    void unwatch(Mailbox watcher) {
        watchers.remove(watcher);
    }

    /** Sets a member's state; null means gone. */
    void set(String id, @Nullable Member member) {
        Member before = member == null ? members.remove(id) : members.put(id, member);
        if (!Objects.equals(before, member)) {
            Item.Change change = new Item.Change(before, member, System.currentTimeMillis());
            watchers.forEach(watcher -> watcher.addChange(id, change));
        }
    }

    List<Member> members() {
        return List.copyOf(members.values());
    }

    boolean isWatched() {
        return !watchers.isEmpty();
    }

    boolean isUnused() {
        return watchers.isEmpty() && members.isEmpty();
    }
}
