package dev.pubsub;

import java.time.Duration;

/** A subscription that is polled, as for long polling. Its {@link #lastId()} covers what polls have returned. */
public interface Inbox extends Subscription {

    /**
     * Takes up to {@code max} events, waiting up to {@code wait} for the first. Closing ends the wait with no events;
     * a later poll throws.
     */
    Events poll(int max, Duration wait);
}
