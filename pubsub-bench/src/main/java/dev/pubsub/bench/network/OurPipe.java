package dev.pubsub.bench.network;

import dev.pubsub.Dispatcher;
import dev.pubsub.PubSub;
import dev.pubsub.SubscriptionBuilder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Two nodes with default settings. */
record OurPipe(PubSub publisher, PubSub subscriber, List<String> topics) implements Pipe {

    static Opener on(Supplier<String> uri) {
        return on(uri, (node, topics) -> topics.stream().map(node::on).toList());
    }

    static Opener on(Supplier<String> uri, BiFunction<PubSub, List<String>, List<SubscriptionBuilder>> subscriptions) {
        return (topics, sink) -> {
            OurPipe pipe = new OurPipe(node(uri.get()), node(uri.get()), topics);
            Dispatcher dispatcher = message -> sink.accept(message.buffer());
            subscriptions.apply(pipe.subscriber, topics).stream()
                    .map(subscription -> subscription.subscribeAsync(dispatcher))
                    .toList()
                    .forEach(CompletableFuture::join);
            pipe.publisher.broadcast("connected", "").join();
            return pipe;
        };
    }

    static PubSub node(String uri) {
        return PubSub.builder().route("*", uri).build();
    }

    @Override
    public void publish(int topic, byte[] payload) {
        publisher.broadcast(topics.get(topic), payload);
    }

    @Override
    public void awaitConfirmation() {
        publisher.flush();
    }

    @Override
    public void close() {
        publisher.close();
        subscriber.close();
    }
}
