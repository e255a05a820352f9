package dev.pubsub;

import java.time.Instant;

/** One thing that an {@link Inbox} received. */
public sealed interface Event {

    /** When it reached the inbox, by this node's clock. */
    Instant at();

    /** A message arrived. */
    record Received(Instant at, Message message) implements Event {}

    /** A member is present. */
    record Joined(Instant at, Member member) implements Event {}

    /** A member's metadata changed. */
    record Updated(Instant at, Member member) implements Event {}

    /** A member left. */
    record Parted(Instant at, Member member) implements Event {}

    /** Messages may be missing at this place. */
    record Missed(Instant at, Gap gap) implements Event {}
}
