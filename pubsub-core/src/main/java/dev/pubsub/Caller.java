package dev.pubsub;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What one thread is doing in one node. Only that thread writes here, so broadcasting threads share no counter and no
 * lock. Closing reads it: a thread announces a broadcast with a volatile write and then checks for closing, while the
 * closer does the reverse, so one of them always sees the other.
 */
final class Caller {
    private static final VarHandle DEPTH = handle(MethodHandles.lookup(), "depth", int.class);
    private static final VarHandle MESSAGES = handle(MethodHandles.lookup(), "messages", long.class);
    private static final VarHandle BYTES = handle(MethodHandles.lookup(), "bytes", long.class);

    final Thread thread = Thread.currentThread();
    final InlineFrame inline = new InlineFrame();
    /** The mailbox whose queue this thread is working through. */
    @Nullable
    Mailbox draining;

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
        return draining != null || inline.isInUse();
    }

    /** A handle for a field of the class that made the lookup. */
    static VarHandle handle(MethodHandles.Lookup owner, String field, Class<?> type) {
        try {
            return owner.findVarHandle(owner.lookupClass(), field, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(field, e);
        }
    }
}
