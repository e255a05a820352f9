package dev.pubsub;

import dev.pubsub.internal.Glob;
import dev.pubsub.internal.Selector;
import dev.pubsub.internal.TopicIndex;
import dev.pubsub.spi.Adapter;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's subscribers, and the path of a broadcast: check it, wait for room everywhere, then hand it to everyone. */
final class Audiences {
    private static final CompletableFuture<Void> IN_PROCESS = CompletableFuture.completedFuture(null);

    private final Context context;
    private final Router router;
    private final TopicIndex<Audience> index = new TopicIndex<>();

    Audiences(Context context, Router router) {
        this.context = context;
        this.router = router;
    }

    void add(Selector selector, Mailbox mailbox) {
        index.update(selector, audience -> {
            Audience joined = audience != null
                    ? audience
                    : new Audience(selector.glob() == null ? router.partitionOf(selector.text()) : null);
            joined.add(mailbox);
            return joined;
        });
    }

    void remove(Selector selector, Mailbox mailbox) {
        index.update(selector, audience -> audience != null && audience.remove(mailbox) ? audience : null);
    }

    /** The subscriptions to a topic, or to a glob that is written so. */
    List<Mailbox> named(String text) {
        Audience pattern = Glob.isWellFormed(text) ? index.pattern(Glob.parse(text)) : null;
        return mailboxesOf(
                Stream.of(index.exact(text), pattern).filter(Objects::nonNull).toList());
    }

    List<Mailbox> all() {
        return mailboxesOf(index.all());
    }

    CompletableFuture<Void> broadcast(String topic, byte[] payload, boolean everywhere) {
        Audience exact = index.exact(topic);
        // A topic that has subscribers was checked and routed when the first of them came.
        Partition routed = exact != null ? exact.partition : router.partitionOf(Text.checkName("topic", topic));
        Partition partition = everywhere ? routed : null;
        if (partition != null) {
            partition.backend.checkPayload(topic, payload.length);
        } else if (payload.length > Adapter.MAX_PAYLOAD) {
            throw tooLarge(topic, payload);
        }
        Caller caller = context.callers.current();
        List<Audience> patterns = index.matching(topic);
        if (partition == null && exact != null && patterns.isEmpty() && joinRun(topic, payload, exact)) {
            caller.count(payload.length);
            return IN_PROCESS;
        }
        caller.enterBroadcast();
        try {
            context.checkMayBroadcast(topic, caller);
            return partition != null && partition.backend.plain
                    ? admit(topic, payload, partition, null, List.of(), caller)
                    : admit(topic, payload, partition, exact, patterns, caller);
        } finally {
            caller.leaveBroadcast();
        }
    }

    /**
     * The whole broadcast in one step, where a run is all that it needs. Closing need not know of it: a run that was
     * there while the node was open is sealed, and dispatched, before closing goes on.
     */
    private boolean joinRun(String topic, byte[] payload, Audience audience) {
        Run run = audience.runForAll();
        return run != null
                && run.hasRoom(payload.length)
                && context.phase == Context.Phase.OPEN
                && run.offer(new Message(topic, payload.clone(), context.nodeId));
    }

    /** Nothing is handed on until every wait is over, so a broadcast that throws has reached nobody. */
    private CompletableFuture<Void> admit(
            String topic,
            byte[] payload,
            @Nullable Partition partition,
            @Nullable Audience exact,
            List<Audience> patterns,
            Caller caller) {
        if (partition != null) {
            partition.backend.awaitRoom(topic, payload, caller);
        }
        if (exact != null) {
            exact.awaitRoom(topic, payload.length, caller);
        }
        for (int i = 0; i < patterns.size(); i++) {
            patterns.get(i).awaitRoom(topic, payload.length, caller);
        }
        byte[] copy = payload.clone();
        Message message = new Message(topic, copy, context.nodeId);
        CompletableFuture<Void> stored = IN_PROCESS;
        boolean inline;
        if (partition == null) {
            inline = enqueue(message, exact, patterns);
        } else {
            // In one step, so that neither here nor elsewhere can a reply on this topic precede what it answers.
            synchronized (partition.outbox) {
                stored = partition.outbox.add(topic, copy);
                inline = enqueue(message, exact, patterns);
            }
            partition.outbox.sendIfDue();
        }
        caller.count(copy.length);
        if (inline) {
            runInline(message, exact, patterns, caller);
        }
        return stored;
    }

    /** Returns whether there are inline subscribers too. */
    private static boolean enqueue(Message message, @Nullable Audience exact, List<Audience> patterns) {
        boolean inline = exact != null && exact.enqueue(message);
        for (int i = 0; i < patterns.size(); i++) {
            inline |= patterns.get(i).enqueue(message);
        }
        return inline;
    }

    /** Inline dispatchers run last, so that what they broadcast is queued after what caused it. */
    private void runInline(Message message, @Nullable Audience exact, List<Audience> patterns, Caller caller) {
        InlineFrame frame = caller.inline.begin(message);
        if (frame == null) {
            return;
        }
        try {
            dispatchInline(message, exact, patterns, frame);
            for (Message next = frame.deferred.poll(); next != null; next = frame.deferred.poll()) {
                dispatchInline(next, index.exact(next.topic()), index.matching(next.topic()), frame);
            }
        } finally {
            frame.end();
        }
    }

    private static void dispatchInline(
            Message message, @Nullable Audience exact, List<Audience> patterns, InlineFrame frame) {
        if (exact != null) {
            exact.dispatchInline(message, frame);
        }
        for (int i = 0; i < patterns.size(); i++) {
            patterns.get(i).dispatchInline(message, frame);
        }
    }

    private static List<Mailbox> mailboxesOf(List<Audience> audiences) {
        return audiences.stream()
                .flatMap(audience -> audience.mailboxes().stream())
                .toList();
    }

    private static PubSubException tooLarge(String topic, byte[] payload) {
        return new PubSubException("Cannot broadcast to " + Text.quote(topic) + ": the payload has " + payload.length
                + " bytes, and the limit is " + Adapter.MAX_PAYLOAD + " (8 MiB)");
    }
}
