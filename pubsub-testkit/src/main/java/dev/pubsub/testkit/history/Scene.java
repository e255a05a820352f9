package dev.pubsub.testkit.history;

import dev.pubsub.PubSub;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/**
 * What the threads of a workload act on.
 *
 * @param oneLog whether every topic is in the same log, so that a pattern can be log-fed
 * @param messages the least that a round broadcasts
 * @param pace about how long that takes
 */
record Scene(Ledger ledger, List<PubSub> nodes, boolean oneLog, int messages, Duration pace) {

    /** Waits for a random time; {@code perRound} such waits add up to about the pace. */
    void pause(Random random, int perRound) {
        LockSupport.parkNanos((long) (2 * random.nextDouble() * pace.toNanos() / perRound));
    }
}
