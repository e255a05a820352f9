package dev.pubsub.examples;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Slice;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/** A whole adapter. Its backend is a hub in memory, with no log and no registry; core does everything else. */
final class HubAdapter implements Adapter {

    /** The backend, which the nodes share. */
    static final class Hub {
        private final Set<HubLink> links = ConcurrentHashMap.newKeySet();

        /** Synchronized, because a receiver takes one slice at a time. */
        private synchronized void send(Slice slice) {
            for (HubLink link : links) {
                if (link.wanted.stream().anyMatch(interest -> interest.matches(slice.topic()))) {
                    link.receiver.receive(slice, null);
                }
            }
        }
    }

    private final Hub hub;

    HubAdapter(Hub hub) {
        this.hub = hub;
    }

    @Override
    public CompletionStage<Link> connect(int partition, Receiver receiver) {
        HubLink link = new HubLink(receiver);
        hub.links.add(link);
        return completedFuture(link);
    }

    private final class HubLink implements Link {
        private final Set<Interest> wanted = ConcurrentHashMap.newKeySet();
        private final Receiver receiver;

        HubLink(Receiver receiver) {
            this.receiver = receiver;
        }

        @Override
        public CompletionStage<Void> subscribe(Set<Interest> interests) {
            wanted.addAll(interests);
            return completedFuture(null);
        }

        @Override
        public CompletionStage<Void> unsubscribe(Set<Interest> interests) {
            wanted.removeAll(interests);
            return completedFuture(null);
        }

        @Override
        public CompletionStage<Void> broadcast(Batch batch) {
            batch.slices().forEach(hub::send);
            return completedFuture(null);
        }

        @Override
        public void close() {
            hub.links.remove(this);
        }
    }
}
