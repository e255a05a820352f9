package dev.pubsub.spring;

import dev.pubsub.PubSub;

/** A bean that adjusts the auto-configured node, for what properties cannot say: an adapter object, say. */
@FunctionalInterface
public interface PubSubCustomizer {

    /** Called after the properties are applied, so its routes follow theirs. */
    void customize(PubSub.Builder builder);
}
