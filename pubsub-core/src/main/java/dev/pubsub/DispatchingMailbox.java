package dev.pubsub;

import java.util.concurrent.atomic.AtomicInteger;

/** A mailbox that calls a {@link Dispatcher}, in turns on the executor. */
final class DispatchingMailbox extends Mailbox implements Runnable {
    private static final long FIRST_RETRY_MILLIS = 10;
    private static final long MAX_RETRY_MILLIS = 5_000;
    /** Less than waking a thread takes. */
    private static final long LINGER_NANOS = 10_000;

    private static final AtomicInteger INLINE_NUMBERS = new AtomicInteger();

    final Dispatcher dispatcher;
    /** Names an inline subscription in an {@link InlineFrame}, and is 0 for others. */
    private final int inlineNumber;

    private volatile int failures;

    DispatchingMailbox(Context context, Subscriber owner, Options options, Dispatcher dispatcher) {
        super(context, owner, options);
        this.dispatcher = dispatcher;
        inlineNumber = options.local() == Options.Local.INLINE ? INLINE_NUMBERS.addAndGet(2) | 1 : 0;
    }

    @Override
    void wake() {
        context.dispatch(this);
    }

    @Override
    public void run() {
        Caller caller = context.callers.current();
        Mailbox outer = caller.draining;
        caller.draining = this;
        try {
            while (consumeNext()) {
                if (context.isCrowded()) {
                    wake();
                    return;
                }
            }
        } finally {
            caller.draining = outer;
        }
    }

    /** Dispatches on the calling thread. Only for an inline subscription. */
    void dispatchInline(Message message, InlineFrame frame) {
        frame.enter(inlineNumber);
        if (!closed) {
            dispatch(message);
        }
    }

    @Override
    boolean isRetrying() {
        return failures > 0;
    }

    @Override
    boolean awaitCallback(Deadline deadline) {
        return super.awaitCallback(deadline)
                && (inlineNumber == 0
                        || InlineFrame.awaitCallbacks(
                                context.callers.others(), owner.audience(), inlineNumber, deadline));
    }

    /** Returns whether the turn may go on. If not, the next wake is arranged. */
    private boolean consumeNext() {
        // Messages in hand are safe from dropping, so a queue that drops hands out one at a time.
        Item item = take(options.dropOldest() ? 1 : Integer.MAX_VALUE);
        if (item == null) {
            return false;
        }
        if (!(item instanceof Item.Messages messages)) {
            notice(item);
            Thread.interrupted();
            return finish(0);
        }
        if (checkpoint == null) {
            boolean more = finish(dispatchAll(messages));
            if (more && messages.count() > 1 && isChasing() && !context.isCrowded()) {
                letRunGrow();
            }
            return more;
        }
        boolean more = finish(dispatchUntilFailure(messages, checkpoint));
        if (more && failures > 0) {
            context.after(Math.min(MAX_RETRY_MILLIS, FIRST_RETRY_MILLIS << Math.min(failures - 1, 16)), this::wake);
            return false;
        }
        return more;
    }

    /** Taking a run every few messages would cost the broadcaster, and so everybody, several times the work itself. */
    private static void letRunGrow() {
        long until = System.nanoTime() + LINGER_NANOS;
        while (until - System.nanoTime() > 0) {
            Thread.onSpinWait();
        }
    }

    private int dispatchAll(Item.Messages messages) {
        Message[] array = messages.array;
        int end = messages.to;
        int next = messages.from;
        if (!closed) {
            do {
                dispatchQueued(array[next++]);
            } while (next < end && !interrupted);
        }
        return next - messages.from;
    }

    private int dispatchUntilFailure(Item.Messages messages, Checkpoint checkpoint) {
        int next = messages.from;
        for (; next < messages.to && !closed; next++) {
            int before = failures;
            if (!dispatchQueued(messages.array[next])) {
                failures = before + 1;
                break;
            }
            if (before > 0) {
                failures = 0;
            }
            checkpoint.passed(messages.array[next].end());
        }
        return next - messages.from;
    }

    /** An interrupt that a dispatcher leaves set must not reach the next. */
    private boolean dispatchQueued(Message message) {
        boolean done = dispatch(message);
        Thread.interrupted();
        return done;
    }

    private boolean dispatch(Message message) {
        try {
            dispatcher.dispatch(message);
            return true;
        } catch (Throwable e) {
            context.reporter.dispatcherError(message.topic(), e);
            return false;
        }
    }

    private void notice(Item item) {
        try {
            if (item instanceof Item.Missed missed) {
                Gap gap = new Gap(owner.topic(), missed.reason(), missed.count());
                context.reporter.gap(gap);
                dispatcher.onGap(gap);
            } else if (item instanceof Item.Stale stale) {
                dispatcher.onStale(stale.stale());
            } else if (item instanceof Item.Change change) {
                change.tell(dispatcher::onJoin, dispatcher::onUpdate, dispatcher::onPart);
            }
        } catch (Throwable e) {
            context.reporter.dispatcherError(owner.topic(), e);
        }
    }
}
