package dev.pubsub.bench.soak;

import dev.pubsub.testkit.history.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Deals faults in a random order, and each of them before any comes again. */
final class Deck {
    private final List<Fault> all;
    private final Random random;
    private final List<Fault> left = new ArrayList<>();

    Deck(List<Fault> all, Random random) {
        this.all = all;
        this.random = random;
    }

    List<Fault> deal(int count) {
        List<Fault> hand = new ArrayList<>();
        while (hand.size() < count) {
            if (left.isEmpty()) {
                left.addAll(all);
            }
            hand.add(left.remove(random.nextInt(left.size())));
        }
        return hand;
    }
}
