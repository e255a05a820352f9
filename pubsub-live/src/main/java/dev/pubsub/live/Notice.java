package dev.pubsub.live;

/** An event for one topic. */
record Notice(String topic, Event event) {}
