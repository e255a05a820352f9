package dev.pubsub.testkit;

import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.SubscriptionBuilder;
import java.io.IOException;
import java.time.Duration;

/** The node that {@link ProcessContract} runs in other JVMs. It closes, and its JVM ends, when it reads a line. */
final class ChildNode {
    static final Duration LEASE = Duration.ofSeconds(5);
    static final String TOPIC = "room";
    static final String READY = "ready";

    private ChildNode() {}

    /** Takes {@code URI join NAME...}, {@code URI consume} or {@code URI consume ID}. */
    public static void main(String[] args) throws IOException {
        try (PubSub bus = node(args[0])) {
            if (args[1].equals("join")) {
                for (int i = 2; i < args.length; i++) {
                    bus.on(TOPIC).name(args[i]).subscribe(message -> {});
                }
                System.out.println(READY);
            } else {
                SubscriptionBuilder topic = bus.on(TOPIC);
                consume(args.length > 2 ? topic.after(MessageId.parse(args[2])) : topic.fromStart());
            }
            System.in.read();
        }
    }

    static PubSub node(String uri) {
        return PubSub.builder().route("*", uri).lease(LEASE).timeout(Wait.LIMIT).build();
    }

    /** One short line is one write, so a kill never parts the work from its checkpoint. */
    private static void consume(SubscriptionBuilder options) {
        options.subscribe(message -> {
            System.out.print(message.text() + " " + message.id().orElseThrow() + "\n");
            // Slow enough for a kill to come in the middle of a batch.
            Thread.sleep(1);
        });
    }
}
