package dev.pubsub.cli;

import static java.util.stream.Collectors.joining;

import dev.pubsub.Event;
import dev.pubsub.Inbox;
import dev.pubsub.Member;
import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.spi.Adapter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** The demo's script. Each line that says what a node got is what it did get, and anything else is a failure. */
final class Tour {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** The servers that the tour runs on. */
    interface Stage {
        List<Route> routes();

        /** Names a route's server, without a password. */
        String nameOf(String uri);

        /** A connected node, whose adapters have passed through the wiring. */
        PubSub start(List<Route> routes, UnaryOperator<Adapter> wiring);
    }

    private final Stage stage;
    private final Console console;
    // Keeps the topics apart from those of an application, or of another demo, on a shared server.
    private final String suffix = ":demo-" + UUID.randomUUID().toString().substring(0, 6);
    private final String admin = "admin" + suffix;
    private final String orders = "orders" + suffix;
    private final String audit = "audit" + suffix;
    private final String room = "room" + suffix;

    Tour(Stage stage, Console console) {
        this.stage = stage;
        this.console = console;
    }

    List<String> topics() {
        return List.of(admin, orders, audit, room);
    }

    void run() {
        Cable cable = new Cable();
        PubSub a = start();
        PubSub b = stage.start(stage.routes(), cable::to);
        routing(a);
        outage(a, b, cable);
        resume(a, b);
        presence(a, b);
        say("\nEvery message arrived once and in order.");
    }

    private void routing(PubSub a) {
        say("Routing: the first glob that matches takes a topic");
        stage.routes().forEach(route -> say("  " + Text.visible(route.glob()) + " -> " + stage.nameOf(route.uri())));
        for (String topic : List.of(admin, orders)) {
            String uri = stage.routes().stream()
                    .filter(route -> route.takes(topic))
                    .findFirst()
                    .orElseThrow()
                    .uri();
            try (PubSub only = stage.start(List.of(new Route("*", uri)), UnaryOperator.identity())) {
                Inbox inbox = only.on(topic).inbox();
                send(a, topic, "hello");
                expect("a node on " + stage.nameOf(uri) + " alone gets", inbox, "hello");
            }
        }
    }

    private void outage(PubSub a, PubSub b, Cable cable) {
        say("\nAn outage heals: what a node missed is replayed from the log");
        try (Inbox inbox = b.on(orders).inbox()) {
            send(a, orders, "order 1");
            expect("B gets", inbox, "order 1");
            cable.pull();
            say("  B loses its connection");
            send(a, orders, "order 2", "order 3");
            cable.plugIn();
            say("  B's connection is back");
            send(a, orders, "order 4");
            expect("B gets", inbox, "order 2", "order 3", "order 4");
        }
    }

    private void resume(PubSub a, PubSub b) {
        say("\nResume: another node goes on exactly after a saved id");
        String saved;
        try (Inbox inbox = b.on(audit).fromNow().inbox()) {
            send(a, audit, "login", "view");
            expect("B gets", inbox, "login", "view");
            saved = inbox.lastId().orElseThrow().toString();
        }
        say("  B stops reading, and saves the id " + saved);
        send(a, audit, "edit", "logout");
        try (PubSub c = start()) {
            Inbox inbox = c.on(audit).after(MessageId.parse(saved)).inbox();
            expect("a new node C starts after that id and gets", inbox, "edit", "logout");
        }
    }

    private void presence(PubSub a, PubSub b) {
        say("\nPresence: who is listening, and who comes and goes");
        Inbox ada = a.on(room).name("ada").withPresence().inbox();
        expect("ada subscribes to " + room + " on A and sees", ada, "join ada");
        b.on(room).name("grace").inbox();
        expect("grace subscribes on B, and ada sees", ada, "join grace");
        say("  members: " + a.members(room).stream().map(Member::name).collect(joining(", ")));
        b.close();
        expect("B shuts down, and ada sees", ada, "part grace");
    }

    private PubSub start() {
        return stage.start(stage.routes(), UnaryOperator.identity());
    }

    private void send(PubSub a, String topic, String... texts) {
        for (String text : texts) {
            a.broadcast(topic, text);
        }
        a.flush();
        say("  A sends to " + topic + ": " + String.join(", ", texts));
    }

    private void expect(String what, Inbox inbox, String... expected) {
        List<String> got = new ArrayList<>();
        while (got.size() < expected.length) {
            List<Event> events = inbox.poll(Integer.MAX_VALUE, PATIENCE).all();
            if (events.isEmpty()) {
                break;
            }
            events.forEach(event -> got.add(describe(event)));
        }
        say("  " + what + ": " + Text.visible(String.join(", ", got)));
        if (!got.equals(List.of(expected))) {
            throw new PubSubException("The demo expected " + List.of(expected) + " but got " + got);
        }
    }

    private static String describe(Event event) {
        if (event instanceof Event.Received received) {
            return received.message().text();
        }
        if (event instanceof Event.Joined joined) {
            return "join " + joined.member().name();
        }
        return event instanceof Event.Parted parted ? "part " + parted.member().name() : event.toString();
    }

    private void say(String text) {
        text.lines().forEach(console::line);
        console.flush();
    }
}
