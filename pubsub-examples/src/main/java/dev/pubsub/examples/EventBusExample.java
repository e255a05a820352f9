package dev.pubsub.examples;

import dev.pubsub.PubSub;

/** An event bus within one process: no server and no set-up. */
public final class EventBusExample {
    private EventBusExample() {}

    /** Prints two lines. */
    public static void main(String[] args) {
        try (PubSub pubsub = PubSub.create()) {
            pubsub.subscribe("user:123", message -> System.out.println("profile: " + message.text()));
            pubsub.onPattern("user:*").subscribe(message -> System.out.println("audit: " + message.topic()));

            pubsub.broadcast("user:123", "signed in");
        } // close() lets queued messages finish
    }
}
