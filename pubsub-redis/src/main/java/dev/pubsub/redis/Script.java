package dev.pubsub.redis;

import static java.util.Objects.requireNonNull;

import io.lettuce.core.codec.Base16;
import io.lettuce.core.protocol.CommandType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A Lua script from this package's resources. */
final class Script {
    private final byte[] source;
    private final byte[] digest;

    Script(String resource) {
        try (InputStream in = requireNonNull(Script.class.getResourceAsStream(resource), resource)) {
            source = in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        digest = Request.bytes(Base16.digest(source));
    }

    Call call(List<byte[]> keys, List<byte[]> arguments) {
        return new Call(this, keys, arguments);
    }

    /** A script with its keys and arguments. */
    record Call(Script script, List<byte[]> keys, List<byte[]> arguments) {

        /** For EVAL inside MULTI, where an unknown digest would fail after the other commands have run. */
        byte[] source() {
            return script.source;
        }

        /** Runs it by its digest, or whole if the server does not have it. See {@link Connection#send}. */
        <T> CompletableFuture<T> run(Connection connection, Function<List<byte[]>, T> read) {
            return connection
                    .send(request(CommandType.EVALSHA, script.digest), read)
                    .exceptionallyCompose(error -> Errors.is("NOSCRIPT", error)
                            ? connection.send(request(CommandType.EVAL, script.source), read)
                            : CompletableFuture.failedFuture(error));
        }

        private Request request(CommandType type, byte[] code) {
            return new Request(type)
                    .add(code)
                    .add(Request.bytes(keys.size()))
                    .addAll(keys)
                    .addAll(arguments);
        }
    }
}
