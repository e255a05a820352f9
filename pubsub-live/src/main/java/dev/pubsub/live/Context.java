package dev.pubsub.live;

import com.mongodb.client.MongoDatabase;
import dev.pubsub.PubSub;
import java.time.Duration;

/**
 * What the collections of one {@link LiveDatabase} have in common.
 *
 * @param origin names this instance in its events, so that it knows its own echo even where the bus names no sender
 */
record Context(
        PubSub bus,
        MongoDatabase database,
        String origin,
        String topicPrefix,
        boolean meteor,
        Duration timeout,
        Duration requeryInterval,
        Workers workers) {}
