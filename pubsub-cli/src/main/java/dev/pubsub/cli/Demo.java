package dev.pubsub.cli;

import dev.pubsub.PubSub;
import dev.pubsub.local.LocalNetwork;
import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.config.AdapterUri;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "demo",
        header = "Show routing, an outage healed, a resume and presence.",
        description = "%nRuns several nodes in this process, on two networks in memory or on the servers that you give."
                + " There it adds a few messages on topics of its own, and disturbs nothing else.%n",
        abbreviateSynopsis = true,
        sortOptions = false,
        footer = {"%nExamples:", "  pubsub demo", "  pubsub demo --url redis://localhost"})
final class Demo implements Runnable, Tour.Stage {
    private static final List<Route> EMBEDDED =
            List.of(new Route("admin:*", "the admin network"), new Route("*", "the main network"));

    private final Console console;
    private final Map<String, LocalNetwork> networks = new HashMap<>();
    private final List<Node> nodes = new ArrayList<>();
    private List<Route> routes = EMBEDDED;

    @Mixin
    BusOptions bus = new BusOptions();

    Demo(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        List<Route> given = bus.given();
        if (given.isEmpty()) {
            EMBEDDED.forEach(route -> networks.put(route.uri(), LocalNetwork.create()));
        } else {
            routes = given;
        }
        Tour tour = new Tour(this, console);
        if (!given.isEmpty()) {
            tour.topics().forEach(bus::routesFor);
        }
        try {
            tour.run();
        } finally {
            nodes.forEach(Node::close);
        }
    }

    @Override
    public List<Route> routes() {
        return routes;
    }

    @Override
    public String nameOf(String uri) {
        return networks.containsKey(uri) ? uri : AdapterUri.parse(uri).toString();
    }

    @Override
    public PubSub start(List<Route> nodeRoutes, UnaryOperator<Adapter> wiring) {
        PubSub.Builder builder = bus.builder(List.of());
        Map<String, Adapter> adapters = new HashMap<>();
        for (Route route : nodeRoutes) {
            Misuse.ifRefused(() -> builder.route(
                    route.glob(), adapters.computeIfAbsent(route.uri(), uri -> wiring.apply(adapterFor(uri)))));
        }
        Node node = Node.connect("demo", bus, builder, console);
        nodes.add(node);
        return node.pubsub();
    }

    private Adapter adapterFor(String uri) {
        LocalNetwork network = networks.get(uri);
        return network != null ? network.adapter() : Route.adapterFor(uri);
    }
}
