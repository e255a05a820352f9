package dev.pubsub;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What one poll of an {@link Inbox} returned.
 *
 * @param all every event, in order
 */
public record Events(List<Event> all) {

    /** Copies the list. */
    public Events {
        all = List.copyOf(all);
    }

    /** The messages, in order. */
    public List<Message> messages() {
        return only(Event.Received.class, Event.Received::message);
    }

    /** The members that joined. */
    public List<Member> joins() {
        return only(Event.Joined.class, Event.Joined::member);
    }

    /** The members whose metadata changed. */
    public List<Member> updates() {
        return only(Event.Updated.class, Event.Updated::member);
    }

    /** The members that left. */
    public List<Member> parts() {
        return only(Event.Parted.class, Event.Parted::member);
    }

    /** The gaps. */
    public List<Gap> gaps() {
        return only(Event.Missed.class, Event.Missed::gap);
    }

    /** The time of the first event. */
    public Optional<Instant> first() {
        return isEmpty() ? Optional.empty() : Optional.of(all.get(0).at());
    }

    /** The time of the last event. */
    public Optional<Instant> last() {
        return isEmpty()
                ? Optional.empty()
                : Optional.of(all.get(all.size() - 1).at());
    }

    /** Whether the wait ended with nothing. */
    public boolean isEmpty() {
        return all.isEmpty();
    }

    private <E extends Event, T> List<T> only(Class<E> kind, Function<E, T> content) {
        return all.stream()
                .filter(kind::isInstance)
                .map(kind::cast)
                .map(content)
                .toList();
    }
}
