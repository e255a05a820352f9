package dev.pubsub.examples.chat;

import dev.pubsub.Event;
import dev.pubsub.Inbox;
import dev.pubsub.Message;
import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.SubscriptionBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import tools.jackson.databind.json.JsonMapper;

/**
 * One tab in one room: everything that the chat asks of the bus. A single subscription gives the history, the live
 * messages, who is online and, as their metadata, who is typing.
 */
final class Visit implements AutoCloseable {
    private static final int PAGE = 100;

    /** Only a write shows that a tab has gone, so this is also how soon it is parted. */
    private static final Duration BEAT = Duration.ofSeconds(1);

    private final String token = UUID.randomUUID().toString();
    private final PubSub pubsub;
    private final String node;
    private final String name;
    private final Inbox inbox;

    Visit(PubSub pubsub, String node, String room, String name, Optional<MessageId> lastEventId) {
        this.pubsub = pubsub;
        this.node = node;
        this.name = name;
        SubscriptionBuilder member =
                pubsub.on("chat:" + room).name(name).metadata(metadata(false)).withPresence();
        inbox = lastEventId.map(member::after).orElseGet(member::fromStart).inbox();
    }

    /** Known only to the tab, which shows it with each post. */
    String token() {
        return token;
    }

    void say(String text) {
        Map<String, Object> line = Map.of("name", name, "text", text, "node", node, "at", System.currentTimeMillis());
        pubsub.broadcast(inbox.topic(), JsonMapper.shared().writeValueAsBytes(line));
    }

    void setTyping(boolean typing) {
        inbox.updateMetadata(metadata(typing));
    }

    /** Runs until the tab goes or the node closes; either throws. */
    void streamTo(EventStream tab) throws IOException {
        tab.send("hello", Map.of("token", token, "node", node));
        while (true) {
            tab.flush();
            for (Event event : inbox.poll(PAGE, BEAT).all()) {
                forward(event, tab);
            }
            // The place advances in a quiet room too, so other rooms cannot push it out of the log.
            tab.send("place", "", inbox.lastId().orElseThrow());
        }
    }

    @Override
    public void close() {
        inbox.close();
    }

    private Map<String, String> metadata(boolean typing) {
        return Map.of("node", node, "typing", Boolean.toString(typing));
    }

    private static void forward(Event event, EventStream tab) throws IOException {
        if (event instanceof Event.Received received) {
            Message message = received.message();
            tab.send("said", message.text(), message.id().orElseThrow());
        } else if (event instanceof Event.Joined joined) {
            tab.send("member", joined.member());
        } else if (event instanceof Event.Updated updated) {
            tab.send("member", updated.member());
        } else if (event instanceof Event.Parted parted) {
            tab.send("part", parted.member());
        } else if (event instanceof Event.Missed missed) {
            tab.send("gap", missed.gap().reason());
        }
    }
}
