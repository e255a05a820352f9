package outside;

import dev.pubsub.Inbox;
import dev.pubsub.PubSub;
import java.time.Duration;

/** Sends one message between two nodes through the URI given, and prints it. */
public final class RoundTrip {
    public static void main(String[] args) {
        try (PubSub a = PubSub.builder().route("*", args[0]).build();
                PubSub b = PubSub.builder().route("*", args[0]).build()) {
            Inbox inbox = b.on("check").inbox();
            a.broadcast("check", "round trip");
            System.out.println(inbox.poll(1, Duration.ofSeconds(30)).messages().get(0).text());
        }
    }
}
