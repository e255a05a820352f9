package dev.pubsub;

import org.slf4j.LoggerFactory;

/**
 * Receives a subscription's messages and notices, in order and one at a time, never on an I/O thread. A callback may
 * block, throw, broadcast, subscribe and close.
 */
@FunctionalInterface
public interface Dispatcher {

    /** Handles a message. An exception is reported; a log-fed subscription then offers the message again. */
    void dispatch(Message message) throws Exception;

    /** Messages may be missing at this place. Logs a warning by default. */
    default void onGap(Gap gap) {
        LoggerFactory.getLogger(Dispatcher.class).warn("{}", gap);
    }

    /** True from a break in the connection, and false once caught up. */
    default void onStale(boolean stale) {}

    /** A member is present. Needs {@link SubscriptionBuilder#withPresence()}, as do updates and parts. */
    default void onJoin(Member member) {}

    /** A member's metadata changed. */
    default void onUpdate(Member member) {}

    /** A member left, or its node died. */
    default void onPart(Member member) {}
}
