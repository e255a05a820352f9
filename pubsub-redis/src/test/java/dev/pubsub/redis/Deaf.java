package dev.pubsub.redis;

import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Slice;

/** For tests that call a link directly. */
final class Deaf implements Receiver {
    @Override
    public void receive(Slice slice, String entry) {}

    @Override
    public void progress(String entry) {}

    @Override
    public void gap(String reason) {}

    @Override
    public void skipped(String reason) {}

    @Override
    public void broken(Throwable cause) {}
}
