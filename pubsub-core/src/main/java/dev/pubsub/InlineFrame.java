package dev.pubsub;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * One level of a thread's nested inline dispatch, and how a closing subscription waits for it. Frames are kept for reuse.
 *
 * <p>A round takes one message to one audience. The thread begins it with a volatile write and then checks each mailbox
 * for closing, while a closer does the reverse. So a closer either sees the round, or is seen by all of it. Within a
 * round there is no fence, which would cost several times what a short callback does.
 */
final class InlineFrame {
    private static final VarHandle ROUND = Caller.handle(MethodHandles.lookup(), "round", long.class);
    private static final VarHandle RUNNING = Caller.handle(MethodHandles.lookup(), "running", int.class);
    private static final Duration SHORT_ROUND = Duration.ofMillis(1);

    final Queue<Message> deferred = new ArrayDeque<>(0);

    private final Thread thread = Thread.currentThread();
    /** The audience's hash in the high half and an odd serial number in the low, or 0. */
    private volatile long round;
    /** The number of the mailbox being dispatched to, or 0. A reference would cost a GC barrier each time. */
    private volatile int running;

    private volatile @Nullable InlineFrame inner;
    private int serial = 1;
    private boolean inUse;
    private String topic = "";

    boolean isInUse() {
        return inUse;
    }

    /**
     * Starts a message's dispatch in the first free frame. Returns null, and keeps the message for later, if one in use
     * has the same topic: the other subscribers must get the earlier message first.
     */
    @SuppressWarnings("ReferenceEquality") // An equal topic is merely stored again.
    @Nullable
    InlineFrame begin(Message message) {
        InlineFrame frame = this;
        while (frame.inUse) {
            if (frame.topic.equals(message.topic())) {
                frame.deferred.add(message);
                return null;
            }
            frame = frame.inner();
        }
        frame.inUse = true;
        if (frame.topic != message.topic()) {
            // Storing a reference costs a GC barrier, and the topic is usually the last one again.
            frame.topic = message.topic();
        }
        return frame;
    }

    void beginRound(int audience) {
        serial += 2;
        round = ((long) audience << 32) | Integer.toUnsignedLong(serial);
    }

    void enter(int mailbox) {
        RUNNING.setRelease(this, mailbox);
    }

    void end() {
        RUNNING.setRelease(this, 0);
        ROUND.setRelease(this, 0L);
        inUse = false;
    }

    /** Waits until none of these other threads can be in the callback of a mailbox that has been closed. */
    static boolean awaitCallbacks(List<Caller> others, int audience, int mailbox, Deadline deadline) {
        Deadline shortRounds = Deadline.after(SHORT_ROUND);
        for (Caller other : others) {
            for (InlineFrame frame = other.inline; frame != null; frame = frame.inner) {
                if (!frame.awaitCallback(audience, mailbox, shortRounds, deadline)) {
                    return false;
                }
            }
        }
        return true;
    }

    private boolean awaitCallback(int audience, int mailbox, Deadline shortRounds, Deadline deadline) {
        long seen = round;
        if (seen == 0 || seen >> 32 != audience || shortRounds.awaitTrue(() -> round != seen)) {
            return true;
        }
        // The slow callback may be somebody else's. Taking a stack trace stops the thread, which supplies the fence.
        StackTraceElement[] unused = thread.getStackTrace();
        return deadline.awaitTrue(() -> running != mailbox);
    }

    private InlineFrame inner() {
        InlineFrame next = inner;
        if (next == null) {
            next = new InlineFrame();
            inner = next;
        }
        return next;
    }
}
