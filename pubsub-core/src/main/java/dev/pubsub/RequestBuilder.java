package dev.pubsub;

import static java.util.Objects.requireNonNull;

import dev.pubsub.internal.Selector;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gathers a subscription's options and refuses those that do not go together. */
final class RequestBuilder implements SubscriptionBuilder {
    private final Node node;
    private final Selector selector;
    private @Nullable String name;
    private Map<String, String> metadata = Map.of();
    private boolean withPresence;
    private boolean logFed;
    private @Nullable Position after;
    private boolean fromStart;
    private boolean inline;
    private int maxMessages = Options.DEFAULT.maxMessages();
    private long maxBytes = Options.DEFAULT.maxBytes();
    private boolean dropOldest;

    RequestBuilder(Node node, Selector selector) {
        this.node = node;
        this.selector = selector;
    }

    @Override
    public SubscriptionBuilder name(String name) {
        this.name = Text.checkName("name", name);
        return this;
    }

    @Override
    public SubscriptionBuilder metadata(Map<String, String> metadata) {
        this.metadata = Text.checkMetadata(metadata);
        return this;
    }

    @Override
    public SubscriptionBuilder withPresence() {
        withPresence = true;
        return this;
    }

    @Override
    public SubscriptionBuilder after(MessageId id) {
        return startAt(id.position(), false);
    }

    @Override
    public SubscriptionBuilder fromStart() {
        return startAt(null, true);
    }

    @Override
    public SubscriptionBuilder fromNow() {
        return startAt(null, false);
    }

    @Override
    public SubscriptionBuilder inline() {
        inline = true;
        return this;
    }

    @Override
    public SubscriptionBuilder queueLimit(int messages, long bytes) {
        refuseIf(
                messages < 1 || bytes < 1,
                "queueLimit needs at least 1 message and 1 byte, but got " + messages + " and " + bytes);
        // Empty payloads take memory too, so the bytes also bound the count.
        maxMessages = (int)
                Math.min(Math.min(messages, bytes), Math.max(Options.DEFAULT.maxMessages(), bytes / LogCache.OVERHEAD));
        maxBytes = bytes;
        return this;
    }

    @Override
    public SubscriptionBuilder dropOldest() {
        dropOldest = true;
        return this;
    }

    @Override
    public Subscription subscribe(Dispatcher dispatcher) {
        return subscriber(requireNonNull(dispatcher), false).open();
    }

    @Override
    public CompletableFuture<Subscription> subscribeAsync(Dispatcher dispatcher) {
        return subscriber(requireNonNull(dispatcher), true).openAsync();
    }

    @Override
    public Inbox inbox() {
        refuseIf(inline, "an inbox has no dispatcher to run inline()");
        Subscriber subscriber = subscriber(null, false).open();
        return new Polled(subscriber, (PolledMailbox) subscriber.mailbox);
    }

    private SubscriptionBuilder startAt(@Nullable Position after, boolean fromStart) {
        this.logFed = true;
        this.after = after;
        this.fromStart = fromStart;
        return this;
    }

    private Subscriber subscriber(@Nullable Dispatcher dispatcher, boolean async) {
        Request request = new Request(selector, after, fromStart, name, metadata, withPresence);
        refuseIf(inline && logFed, "inline() cannot be log-fed, as messages from the log have no broadcasting thread");
        refuseIf(name == null && !metadata.isEmpty(), "metadata belongs to a member, so it needs a name");
        refuseIf(request.needsPresence() && selector.glob() != null, "presence needs an exact topic, not a pattern");
        Options options = new Options(local(dispatcher == null), maxMessages, maxBytes, dropOldest);
        return new Subscriber(
                node, request, options.equals(Options.DEFAULT) ? Options.DEFAULT : options, dispatcher, async);
    }

    private Options.Local local(boolean polled) {
        if (logFed) {
            return Options.Local.NONE;
        }
        if (inline) {
            return Options.Local.INLINE;
        }
        return polled || dropOldest ? Options.Local.SINGLE : Options.Local.SHARED;
    }

    private void refuseIf(boolean wrong, String why) {
        if (wrong) {
            throw new PubSubException("Cannot subscribe to " + Text.quote(selector.text()) + ": " + why);
        }
    }

    private record Polled(Subscriber subscriber, PolledMailbox mailbox) implements Inbox {
        @Override
        public Events poll(int max, Duration wait) {
            return mailbox.poll(max, wait);
        }

        @Override
        public String topic() {
            return subscriber.topic();
        }

        @Override
        public Optional<MessageId> lastId() {
            return subscriber.lastId();
        }

        @Override
        public void updateMetadata(Map<String, String> metadata) {
            subscriber.updateMetadata(metadata);
        }

        @Override
        public void close() {
            subscriber.close();
        }
    }
}
