package dev.pubsub.testkit.history;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** The subscribers that one thread opens, changes and closes. */
final class Crowd {
    private static final int SIZE = 7;
    private static final int STEPS_PER_ROUND = 40;

    private final Scene scene;
    private final Random random;
    private final String prefix;
    private final List<Subscriber> subscribers = new ArrayList<>();
    private int opened;

    Crowd(Scene scene, long seed, String prefix) {
        this.scene = scene;
        this.random = new Random(seed);
        this.prefix = prefix;
    }

    /** The first subscriber is never replaced, so that some history is checked from end to end. */
    void churn(BooleanSupplier goOn) {
        while (subscribers.size() < SIZE) {
            subscribers.add(open());
        }
        while (goOn.getAsBoolean()) {
            scene.pause(random, STEPS_PER_ROUND);
            int chosen = random.nextInt(SIZE);
            if (chosen == 0 || random.nextInt(3) > 0) {
                subscribers.get(chosen).change();
            } else {
                subscribers.get(chosen).close();
                subscribers.set(chosen, open());
            }
        }
    }

    List<Subscriber> subscribers() {
        return subscribers;
    }

    private Subscriber open() {
        return new Subscriber(scene, random.nextLong(), prefix + opened++);
    }
}
