package dev.pubsub.live;

/**
 * An event for one topic.
 *
 * @param direct whether this is the copy for the document's own topic
 */
record Notice(String topic, Event event, boolean direct) {
    Notice(String topic, Event event) {
        this(topic, event, false);
    }

    Notice with(Event other) {
        return new Notice(topic, other, direct);
    }
}
