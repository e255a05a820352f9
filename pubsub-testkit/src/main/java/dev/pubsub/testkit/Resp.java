package dev.pubsub.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Just enough of the Redis protocol to control a server, so that the kit needs no Redis client. */
final class Resp implements AutoCloseable {
    private final Socket socket;
    private final DataInputStream in;

    Resp(int port) throws IOException {
        socket = new Socket(Port.LOOPBACK, port);
        socket.setSoTimeout((int) Wait.LIMIT.toMillis());
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    @Nullable
    Object call(Object... words) throws IOException {
        ByteArrayOutputStream request = new ByteArrayOutputStream();
        request.writeBytes(("*" + words.length + "\r\n").getBytes(UTF_8));
        for (Object word : words) {
            byte[] bytes = word instanceof byte[] raw ? raw : word.toString().getBytes(UTF_8);
            request.writeBytes(("$" + bytes.length + "\r\n").getBytes(UTF_8));
            request.writeBytes(bytes);
            request.writeBytes("\r\n".getBytes(UTF_8));
        }
        request.writeTo(socket.getOutputStream());
        return reply();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private @Nullable Object reply() throws IOException {
        byte type = in.readByte();
        String line = line();
        return switch (type) {
            case '+' -> line;
            case ':' -> Long.valueOf(line);
            case '$' -> line.equals("-1") ? null : bulk(Integer.parseInt(line));
            case '*' -> line.equals("-1") ? null : array(Integer.parseInt(line));
            default -> throw new IllegalStateException("Redis answered: " + line);
        };
    }

    private String bulk(int length) throws IOException {
        String text = new String(in.readNBytes(length), UTF_8);
        in.skipNBytes(2);
        return text;
    }

    private List<@Nullable Object> array(int length) throws IOException {
        List<@Nullable Object> items = new ArrayList<>();
        while (items.size() < length) {
            items.add(reply());
        }
        return items;
    }

    private String line() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (byte next = in.readByte(); next != '\r'; next = in.readByte()) {
            line.write(next);
        }
        in.skipNBytes(1);
        return line.toString(UTF_8);
    }
}
