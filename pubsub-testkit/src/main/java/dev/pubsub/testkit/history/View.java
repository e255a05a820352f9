package dev.pubsub.testkit.history;

import dev.pubsub.Member;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One watcher's idea of who is present, which checks each change against what it was told before. */
final class View {
    private final Ledger ledger;
    private final String name;
    private final Map<String, Member> members = new HashMap<>();

    View(Ledger ledger, String name) {
        this.ledger = ledger;
        this.name = name;
    }

    static String describe(String name, Map<String, String> metadata) {
        return name + metadata;
    }

    static List<String> describe(Collection<Member> members) {
        return members.stream()
                .map(member -> describe(member.name(), member.metadata()))
                .sorted()
                .toList();
    }

    synchronized void join(Member member) {
        check(members.put(member.id(), member) == null, "a second join", member);
    }

    synchronized void update(Member member) {
        Member before = members.put(member.id(), member);
        check(
                before != null && !before.metadata().equals(member.metadata()),
                before == null ? "an update without a join" : "an update that changes nothing",
                member);
    }

    synchronized void part(Member member) {
        check(members.remove(member.id()) != null, "a part without a join", member);
    }

    synchronized List<String> members() {
        return describe(members.values());
    }

    private void check(boolean holds, String otherwise, Member member) {
        ledger.presenceEvents.increment();
        if (!holds) {
            ledger.violation(name + " got " + otherwise + ": " + member);
        }
    }
}
