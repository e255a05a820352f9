package dev.pubsub.bench.inprocess;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;

/** Counts what a {@link java.util.concurrent.SubmissionPublisher} delivers. */
final class FlowCounter implements Flow.Subscriber<Event> {
    private final Counter counter;
    private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();

    FlowCounter(Counter counter) {
        this.counter = counter;
    }

    /** JDK 17's publisher now and then holds back its last item until the next one comes, or until it is asked. */
    void wake() {
        subscription.join().request(1);
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
        given.request(Long.MAX_VALUE);
        subscription.complete(given);
    }

    @Override
    public void onNext(Event event) {
        counter.count(event);
    }

    /** The count then stops short, which ends the run. */
    @Override
    public void onError(Throwable error) {}

    @Override
    public void onComplete() {}
}
