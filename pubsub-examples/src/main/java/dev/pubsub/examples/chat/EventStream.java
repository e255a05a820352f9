package dev.pubsub.examples.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import dev.pubsub.MessageId;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import tools.jackson.databind.json.JsonMapper;

/** A response of server-sent events. Their data is JSON, which has no line ends, so no text can forge an event. */
final class EventStream {
    private final Writer out;

    EventStream(HttpExchange exchange) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
        exchange.sendResponseHeaders(200, 0);
        out = new OutputStreamWriter(exchange.getResponseBody(), UTF_8);
        out.write("retry: 500\n\n");
    }

    void send(String event, Object data) throws IOException {
        out.write("event: " + event + "\ndata: " + JsonMapper.shared().writeValueAsString(data) + "\n\n");
    }

    /** The browser sends the id back as {@code Last-Event-ID} when it reconnects. */
    void send(String event, Object data, MessageId id) throws IOException {
        out.write("id: " + id + "\n");
        send(event, data);
    }

    void flush() throws IOException {
        out.flush();
    }
}
