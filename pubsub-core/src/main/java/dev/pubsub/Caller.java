package dev.pubsub;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * What one thread is doing in one node. Only that thread writes here, so broadcasting threads share no counter and no
 * lock. Closing reads it: a thread announces a broadcast or an inline dispatch with a volatile write and then checks
 * for closing, while the closer does the reverse, so one of them always sees the other.
 */
final class Caller {
    private static final VarHandle DEPTH = handle(Caller.class, "depth", int.class);
    private static final VarHandle MESSAGES = handle(Caller.class, "messages", long.class);
    private static final VarHandle BYTES = handle(Caller.class, "bytes", long.class);

    final Thread thread = Thread.currentThread();
    /** The mailbox whose queue this thread is working through. */
    @Nullable
    Mailbox draining;

    private final Frame outermost = new Frame();
    private @Nullable Deadline deadline;
    private int depth;
    private long messages;
    private long bytes;

    void enterBroadcast() {
        DEPTH.setVolatile(this, depth + 1);
        deadline = null;
    }

    void leaveBroadcast() {
        DEPTH.setRelease(this, depth - 1);
    }

    boolean isBroadcasting() {
        return (int) DEPTH.getVolatile(this) > 0;
    }

    /** One deadline for all the waits of the current broadcast; the clock is read only if it has to wait. */
    Deadline deadline(Duration timeout) {
        if (deadline == null) {
            deadline = Deadline.after(timeout);
        }
        return deadline;
    }

    void count(int payloadBytes) {
        MESSAGES.setOpaque(this, messages + 1);
        BYTES.setOpaque(this, bytes + payloadBytes);
    }

    long messages() {
        return (long) MESSAGES.getOpaque(this);
    }

    long bytes() {
        return (long) BYTES.getOpaque(this);
    }

    boolean inCallback() {
        return draining != null || outermost.inUse;
    }

    /**
     * Starts a message's inline dispatch. Returns null, and keeps the message for later, if this thread is within an
     * inline dispatch of the same topic: the other subscribers must get the earlier message first.
     */
    @SuppressWarnings("ReferenceEquality") // An equal topic is merely stored again.
    @Nullable
    Frame beginInline(Message message) {
        Frame frame = outermost;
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

    boolean isDispatchingInline(int mailbox) {
        for (Frame frame = outermost; frame != null; frame = frame.inner) {
            if (frame.running == mailbox) {
                return true;
            }
        }
        return false;
    }

    private static VarHandle handle(Class<?> owner, String field, Class<?> type) {
        try {
            return MethodHandles.lookup().findVarHandle(owner, field, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(field, e);
        }
    }

    /** One level of nested inline dispatch. Frames are kept for reuse. */
    static final class Frame {
        private static final VarHandle RUNNING = handle(Frame.class, "running", int.class);

        final Queue<Message> deferred = new ArrayDeque<>(0);
        /** The number of the mailbox being dispatched to, or 0. A reference would cost a GC barrier each time. */
        volatile int running;

        private volatile @Nullable Frame inner;
        private boolean inUse;
        private String topic = "";

        void end() {
            RUNNING.setRelease(this, 0);
            inUse = false;
        }

        private Frame inner() {
            Frame next = inner;
            if (next == null) {
                next = new Frame();
                inner = next;
            }
            return next;
        }
    }
}
