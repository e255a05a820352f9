package dev.pubsub.live;

import dev.pubsub.PubSubException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The options of one find or write, as a hook of {@link CollectionConfig} sees them and may change them. */
public final class LiveOptions {
    private List<String> channels = List.of();
    private List<String> namespaces = List.of();
    private boolean optimistic = true;
    private boolean events = true;
    private @Nullable Duration poll;

    LiveOptions() {}

    LiveOptions copy() {
        LiveOptions copy = new LiveOptions();
        copy.channels = channels;
        copy.namespaces = namespaces;
        copy.optimistic = optimistic;
        copy.events = events;
        copy.poll = poll;
        return copy;
    }

    /** The topics used instead of the collection's own. */
    public List<String> channels() {
        return channels;
    }

    /** Replaces the channels. */
    public LiveOptions channel(String... channels) {
        this.channels = names("channel", channels);
        return this;
    }

    /** The namespaces, each of which stands for the topic {@code <namespace>::<collection>}. */
    public List<String> namespaces() {
        return namespaces;
    }

    /** Replaces the namespaces. */
    public LiveOptions namespace(String... namespaces) {
        this.namespaces = names("namespace", namespaces);
        return this;
    }

    /** Whether a write waits until this node's queries show it. */
    public boolean optimistic() {
        return optimistic;
    }

    /** Sets whether a write waits until this node's queries show it. */
    public LiveOptions optimistic(boolean optimistic) {
        this.optimistic = optimistic;
        return this;
    }

    /** Whether a write is announced. */
    public boolean events() {
        return events;
    }

    /** Sets whether a write is announced. */
    public LiveOptions events(boolean events) {
        this.events = events;
        return this;
    }

    /** How often a find is run again, if it polls instead of listening. */
    public Optional<Duration> poll() {
        return Optional.ofNullable(poll);
    }

    /** Makes a find poll instead of listening. */
    public LiveOptions poll(Duration interval) {
        poll = Waiting.positive("polling interval", interval);
        return this;
    }

    private static List<String> names(String what, String[] names) {
        List<String> copy = List.of(names);
        if (copy.contains("")) {
            throw new PubSubException("A " + what + " must not be empty");
        }
        return copy;
    }
}
