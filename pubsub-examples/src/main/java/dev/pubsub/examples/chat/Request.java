package dev.pubsub.examples.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads and checks what a browser sent. */
record Request(HttpExchange exchange) {

    String route() {
        return exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
    }

    Optional<String> header(String name) {
        return Optional.ofNullable(exchange.getRequestHeaders().getFirst(name));
    }

    Optional<String> parameter(String name) {
        return Stream.of(Objects.toString(exchange.getRequestURI().getRawQuery(), "")
                        .split("&"))
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
                .findFirst();
    }

    String parameter(String name, int maxLength) {
        return checked(name, parameter(name).orElse(""), maxLength);
    }

    String body(int maxLength) throws IOException {
        // A char takes at most three bytes, so one byte more than that is sure to be refused.
        byte[] bytes = exchange.getRequestBody().readNBytes(3 * maxLength + 1);
        return checked("text", new String(bytes, UTF_8), maxLength);
    }

    /** Another site's name, made to resolve to this machine, would otherwise count as our own origin. */
    void requireLoopbackHost(int port) {
        if (!Set.of("127.0.0.1:" + port, "localhost:" + port)
                .contains(header("Host").orElse(""))) {
            throw new Refusal(403, "Open this page at http://127.0.0.1:" + port);
        }
    }

    /** Browsers set both headers themselves, and a page cannot forge them. */
    void requireOwnPage() {
        String own = "http://" + header("Host").orElse("");
        if (!header("Origin").orElse(own).equals(own)
                || !header("Sec-Fetch-Site").orElse("same-origin").equals("same-origin")) {
            throw new Refusal(403, "Only the chat's own page may do this");
        }
    }

    private static String checked(String what, String text, int maxLength) {
        if (text.isBlank() || text.length() > maxLength) {
            throw new Refusal(400, "The " + what + " must have 1 to " + maxLength + " characters");
        }
        return text;
    }
}
