package dev.pubsub.bench.network;

/** A pipe made of three lambdas. */
record Steps(Publish onPublish, Runnable onFlush, Runnable onClose) implements Pipe {

    interface Publish {
        void to(int topic, byte[] payload);
    }

    @Override
    public void publish(int topic, byte[] payload) {
        onPublish.to(topic, payload);
    }

    @Override
    public void flush() {
        onFlush.run();
    }

    @Override
    public void close() {
        onClose.run();
    }
}
