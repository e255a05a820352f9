package dev.pubsub.redis;

import dev.pubsub.spi.Interest;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.CommandType;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Sends a {@link Connection}'s subscribes and unsubscribes, one change after another. The monitor guards their queue. */
final class ChannelChanges {
    /** The server queues a confirmation for each channel, and drops a client that has 32 MB queued. */
    private static final int CHANNELS_AT_ONCE = 8192;

    /** Those go as several commands, so that the server works on one while the answers to another are read. */
    private static final int CHANNELS_PER_COMMAND = 512;

    private final Connection connection;
    private final StatefulConnection<byte[], ByteBuffer> socket;
    private CompletableFuture<Void> last = CompletableFuture.completedFuture(null);
    private volatile Set<ByteBuffer> leaving = Set.of();

    ChannelChanges(Connection connection, StatefulConnection<byte[], ByteBuffer> socket) {
        this.connection = connection;
        this.socket = socket;
    }

    /** A refusal names the interests that it is of, and the others have been changed. */
    synchronized CompletableFuture<Void> add(
            CommandType command, List<Interest> interests, Function<Interest, byte[]> channel) {
        CompletableFuture<Void> all = CompletableFuture.completedFuture(null);
        for (List<Interest> some : parts(interests, CHANNELS_AT_ONCE)) {
            last = last.exceptionally(earlierError -> null).thenCompose(previous -> changeNow(command, some, channel));
            all = Errors.both(all, last);
        }
        return all;
    }

    /** Whether a confirmation of leaving this sharded channel was asked for. */
    boolean isLeaving(Object channel) {
        return leaving.contains(channel);
    }

    private CompletableFuture<Void> changeNow(
            CommandType command, List<Interest> interests, Function<Interest, byte[]> channel) {
        List<byte[]> channels = interests.stream().map(channel).toList();
        leaving = command == CommandType.SUNSUBSCRIBE
                ? channels.stream().map(ByteBuffer::wrap).collect(Collectors.toSet())
                : Set.of();
        return CompletableFuture.allOf(send(command, channels, CHANNELS_PER_COMMAND))
                .exceptionallyCompose(error -> Errors.isRefusal(error)
                        ? nameRefused(interests, send(command, channels, 1))
                        : CompletableFuture.failedFuture(error))
                .whenComplete((unused, error) -> leaving = Set.of())
                .thenRun(connection::throwIfEnded);
    }

    /** The server refuses a command whole, so it takes a command for each interest to tell which are denied. */
    private CompletableFuture<Void> nameRefused(List<Interest> interests, CompletableFuture<?>[] commands) {
        return CompletableFuture.allOf(commands).exceptionally(error -> {
            connection.throwIfEnded();
            Set<String> names = IntStream.range(0, commands.length)
                    .filter(i -> commands[i].isCompletedExceptionally())
                    .mapToObj(i -> interests.get(i).name())
                    .collect(Collectors.toSet());
            throw Errors.isRefusal(error) ? Errors.refusalOf(names, error) : Errors.rethrow(error);
        });
    }

    private CompletableFuture<?>[] send(CommandType command, List<byte[]> channels, int perCommand) {
        return parts(channels, perCommand).stream()
                .map(some -> sendChange(new Request(command).addAll(some)))
                .toArray(CompletableFuture<?>[]::new);
    }

    /**
     * Lettuce takes a command's first confirmation for its reply, and would take the next for the reply of a like
     * command. A PING in between waits them out.
     */
    private CompletableFuture<?> sendChange(Request change) {
        CompletableFuture<?> changed = connection.send(change, Function.identity());
        AsyncCommand<byte[], ByteBuffer, List<byte[]>> ping = new AsyncCommand<>(new Request(CommandType.PING));
        CompletableFuture<?> confirmed = ping.whenComplete((pong, error) -> {
            if (error != null) {
                // The error may be the change's own, and then every later reply would go to the wrong command.
                connection.end(Errors.explain(error));
            }
        });
        socket.dispatch(ping);
        return confirmed.handle((pong, error) -> changed).thenCompose(it -> it);
    }

    private static <T> List<List<T>> parts(List<T> all, int size) {
        return IntStream.iterate(0, from -> from < all.size(), from -> from + size)
                .mapToObj(from -> all.subList(from, Math.min(all.size(), from + size)))
                .toList();
    }
}
