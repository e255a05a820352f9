package dev.pubsub.bench.inprocess;

/** What the peers pass on. */
public final class Event {
    final byte[] payload;

    Event(byte[] payload) {
        this.payload = payload;
    }
}
