package dev.pubsub.examples.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/** The chat's HTTP routes. */
final class ChatHandler implements HttpHandler {
    private static final int MAX_NAME = 32;
    private static final int MAX_TEXT = 2000;
    private static final int MAX_TABS = 200;

    private final PubSub pubsub;
    private final String node;
    private final int port;
    private final Map<String, Visit> visits = new ConcurrentHashMap<>();
    private final Semaphore seats = new Semaphore(MAX_TABS);

    ChatHandler(PubSub pubsub, String node, int port) {
        this.pubsub = pubsub;
        this.node = node;
        this.port = port;
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'");
            exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
            exchange.getResponseHeaders().set("Cache-Control", "no-store");
            try {
                route(new Request(exchange));
            } catch (Refusal e) {
                reply(exchange, e.status, e);
            } catch (PubSubException e) {
                reply(exchange, 503, e);
            }
        }
    }

    private void route(Request request) throws IOException {
        request.requireLoopbackHost(port);
        switch (request.route()) {
            case "GET /" -> file(request, "index.html", "text/html");
            case "GET /chat.css" -> file(request, "chat.css", "text/css");
            case "GET /chat.js" -> file(request, "chat.js", "text/javascript");
            case "GET /favicon.svg" -> file(request, "favicon.svg", "image/svg+xml");
            case "GET /events" -> events(request);
            case "POST /say" -> {
                visit(request).say(request.body(MAX_TEXT));
                request.exchange().sendResponseHeaders(204, -1);
            }
            case "POST /typing" -> {
                visit(request).setTyping(Boolean.parseBoolean(request.body(MAX_TEXT)));
                request.exchange().sendResponseHeaders(204, -1);
            }
            default -> throw new Refusal(404, "There is no such page");
        }
    }

    private void events(Request request) throws IOException {
        request.requireOwnPage();
        String room = request.parameter("room", MAX_NAME);
        String name = request.parameter("name", MAX_NAME);
        // A browser sends the header when it reconnects by itself, and the page the parameter when it has to.
        Optional<MessageId> after = request.header("Last-Event-ID")
                .or(() -> request.parameter("after"))
                .map(ChatHandler::messageId);
        if (!seats.tryAcquire()) {
            throw new Refusal(503, "This node already serves " + MAX_TABS + " tabs");
        }
        try (Visit visit = new Visit(pubsub, node, room, name, after)) {
            visits.put(visit.token(), visit);
            try {
                visit.streamTo(new EventStream(request.exchange()));
            } finally {
                visits.remove(visit.token());
            }
        } finally {
            seats.release();
        }
    }

    private Visit visit(Request request) {
        request.requireOwnPage();
        Visit visit = visits.get(request.header("Chat-Token").orElse(""));
        if (visit == null) {
            throw new Refusal(403, "This tab is not in a room");
        }
        return visit;
    }

    private static MessageId messageId(String text) {
        try {
            return MessageId.parse(text);
        } catch (PubSubException e) {
            throw new Refusal(400, String.valueOf(e.getMessage()));
        }
    }

    private static void file(Request request, String name, String type) throws IOException {
        try (InputStream file = requireNonNull(ChatHandler.class.getResourceAsStream(name))) {
            send(request.exchange(), 200, type, file.readAllBytes());
        }
    }

    private static void reply(HttpExchange exchange, int status, Exception why) throws IOException {
        send(exchange, status, "text/plain", String.valueOf(why.getMessage()).getBytes(UTF_8));
    }

    private static void send(HttpExchange exchange, int status, String type, byte[] body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", type + "; charset=utf-8");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }
}
