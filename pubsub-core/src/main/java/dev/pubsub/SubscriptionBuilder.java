package dev.pubsub;

import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * The options of a subscription.
 *
 * <p>{@link #after}, {@link #fromStart} and {@link #fromNow} make it <em>log-fed</em>: it gets everything through the
 * log, in the log's order and with ids; it never holds up a broadcast; and a message whose dispatch throws is offered
 * again. That needs exactly one log behind its topic or pattern.
 */
public interface SubscriptionBuilder {

    /** Makes it a member of its topic until closed. A name has 1 to 1,024 bytes and need not be unique. */
    SubscriptionBuilder name(String name);

    /** The member's metadata: at most 64 KiB. Needs a name. */
    SubscriptionBuilder metadata(Map<String, String> metadata);

    /** Also reports a join for each current member of the topic, and then every change. */
    SubscriptionBuilder withPresence();

    /** Delivers exactly what followed this id, then goes live. */
    SubscriptionBuilder after(MessageId id);

    /** Delivers what the log still holds, then goes live. */
    SubscriptionBuilder fromStart();

    /** Starts at the log's end. */
    SubscriptionBuilder fromNow();

    /** Dispatches this node's broadcasts on the broadcasting thread, with no queue and no promise against overlap. */
    SubscriptionBuilder inline();

    /** Bounds the queue. The default is 65,536 messages or 64 MiB. */
    SubscriptionBuilder queueLimit(int messages, long bytes);

    /** When the queue is full, drops its oldest messages for a {@link Gap}, so that no broadcast waits. */
    SubscriptionBuilder dropOldest();

    /** Subscribes and waits until listening. In an outage it throws after the timeout and leaves nothing behind. */
    Subscription subscribe(Dispatcher dispatcher);

    /**
     * Subscribes without waiting. Local messages arrive at once, and through an outage the subscription is stale.
     *
     * @return completes when listening, however long that takes, and fails if the server refuses or the node closes;
     *     cancelling it closes the subscription
     */
    CompletableFuture<Subscription> subscribeAsync(Dispatcher dispatcher);

    /** Subscribes as {@link #subscribe} does, for a consumer that polls. */
    Inbox inbox();
}
