package dev.pubsub.cli;

import dev.pubsub.PubSub;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every subcommand has: where the bus is, and how long to wait for it. */
final class BusOptions {
    static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);

    private static final String URL_VARIABLE = "PUBSUB_URL";
    private static final Pattern DURATION = Pattern.compile("(\\d{1,6}(?:\\.\\d+)?) ?(ms|s|m|)");

    @Option(
            names = "--url",
            paramLabel = "URI",
            description = "The server for every topic that no --route takes, such as redis://localhost or"
                    + " mongodb://localhost/app. Add ?namespace=NAME for a bus other than 'pubsub'.")
    @Nullable
    String url;

    @Option(
            names = "--route",
            paramLabel = "GLOB=URI",
            description = "The server for the topics that match. It repeats, and the first match wins. With no --url"
                    + " or --route, the variable " + URL_VARIABLE + " is read, except by demo.")
    List<String> routeOptions = new ArrayList<>();

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "The longest wait for a server, such as 500ms, 30s or 2m. Default: 10s.")
    @Nullable
    String timeoutOption;

    @Option(names = "--verbose", description = "Show the library's log on stderr.")
    void verbose(boolean verbose) {
        if (verbose) {
            LibraryLog.show("dev.pubsub");
        }
    }

    /** The routes on the command line, which may be none. */
    List<Route> given() {
        List<Route> routes = new ArrayList<>();
        routeOptions.forEach(option -> routes.add(Route.parse(option)));
        if (url != null) {
            routes.add(new Route("*", url));
        }
        return routes;
    }

    /** The routes on the command line, or else the one in the environment, or else the fallback. */
    List<Route> routesOr(@Nullable String fallbackUri) {
        List<Route> routes = given();
        if (!routes.isEmpty()) {
            return routes;
        }
        String variable = System.getenv(URL_VARIABLE);
        String uri = variable == null || variable.isBlank() ? fallbackUri : variable;
        if (uri == null) {
            throw new Misuse(
                    "No server: give --url (as in --url redis://localhost) or --route, or set " + URL_VARIABLE);
        }
        return List.of(new Route("*", uri));
    }

    List<Route> routes() {
        return routesOr(null);
    }

    /** The routes, of which one must take the topic: the library would keep it in this process, where nobody is. */
    List<Route> routesFor(String topic) {
        return routesWithOne(route -> route.takes(topic), "the topic '" + topic + "'");
    }

    /** The routes, of which one must take some of the pattern's topics. */
    List<Route> routesForPattern(String pattern) {
        return routesWithOne(route -> route.takesSomeOf(pattern), "a topic that matches '" + pattern + "'");
    }

    private List<Route> routesWithOne(Predicate<Route> needed, String what) {
        List<Route> routes = routes();
        if (!Misuse.ifRefused(() -> routes.stream().anyMatch(needed))) {
            throw new Misuse("No --route takes " + what + ": add one, or --url for all other topics");
        }
        return routes;
    }

    Optional<Duration> timeout() {
        return Optional.ofNullable(timeoutOption).map(BusOptions::parseDuration);
    }

    /** A node with these routes and the timeout, not yet started. */
    PubSub.Builder builder(List<Route> routes) {
        return Misuse.ifRefused(() -> {
            PubSub.Builder builder = PubSub.builder();
            builder.timeout(timeout().orElse(DEFAULT_TIMEOUT));
            routes.forEach(route -> builder.route(route.glob(), route.uri()));
            return builder;
        });
    }

    private static Duration parseDuration(String text) {
        Matcher parts = DURATION.matcher(text);
        if (!parts.matches()) {
            throw new Misuse("--timeout must be a time such as 500ms, 30s or 2m");
        }
        int millisInUnit = switch (parts.group(2)) {
            case "ms" -> 1;
            case "m" -> 60_000;
            default -> 1000;
        };
        return Duration.ofMillis(Math.round(Double.parseDouble(parts.group(1)) * millisInUnit));
    }
}
