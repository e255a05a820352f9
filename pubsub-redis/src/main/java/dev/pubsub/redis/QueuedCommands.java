package dev.pubsub.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pubsub.PubSubException;
import io.lettuce.core.RedisAsyncCommandsImpl;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.RedisCommand;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The commands that a transaction's body has queued. Lettuce gets them without their futures, which the body's thread
 * completes afterwards, so that no callback runs on an I/O thread.
 */
final class QueuedCommands {
    private final List<RedisCommand<String, String, ?>> commands = new ArrayList<>();
    private final List<AsyncCommand<String, String, ?>> futures = new ArrayList<>();

    /** Sees each command before it is queued, and may throw. */
    interface Check {
        void accept(String name, @Nullable String firstKey);
    }

    <T> CompletableFuture<T> add(Function<RedisAsyncCommands<String, String>, RedisFuture<T>> command, Check check) {
        Reply<T> reply = new Reply<>();
        command.apply(new Recorder(check)).whenComplete((value, error) -> {
            if (error == null) {
                reply.complete(value);
            } else {
                reply.completeExceptionally(error);
            }
        });
        return reply;
    }

    List<RedisCommand<String, String, ?>> commands() {
        return commands;
    }

    /** Gives each future the reply or the error that its command got. */
    void complete() {
        futures.forEach(AsyncCommand::complete);
    }

    void fail(Throwable cause) {
        futures.forEach(future -> future.completeExceptionally(cause));
    }

    /** Lettuce's whole command API, with no connection behind it. */
    private final class Recorder extends RedisAsyncCommandsImpl<String, String> {
        private final Check check;

        Recorder(Check check) {
            super(null, StringCodec.UTF8);
            this.check = check;
        }

        @Override
        public <T> AsyncCommand<String, String, T> dispatch(RedisCommand<String, String, T> command) {
            ByteBuffer key =
                    command.getArgs() == null ? null : command.getArgs().getFirstEncodedKey();
            check.accept(
                    command.getType().toString().toUpperCase(Locale.ROOT),
                    key == null ? null : UTF_8.decode(key).toString());
            AsyncCommand<String, String, T> future = new AsyncCommand<>(command);
            commands.add(command);
            futures.add(future);
            return future;
        }
    }

    /** A future that refuses to be awaited by the one thread that can complete it. */
    private static final class Reply<T> extends CompletableFuture<T> {
        private final Thread body = Thread.currentThread();

        @Override
        public T get() throws InterruptedException, ExecutionException {
            requireNoDeadlock();
            return super.get();
        }

        @Override
        public T join() {
            requireNoDeadlock();
            return super.join();
        }

        private void requireNoDeadlock() {
            if (!isDone() && Thread.currentThread().equals(body)) {
                throw new PubSubException("Cannot wait for a queued command inside its transaction: it runs after the"
                        + " body returns. Use read() for a value that the body needs");
            }
        }
    }
}
