package dev.pubsub.bench.soak;

import static dev.pubsub.bench.soak.Topology.MOMENT;

import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.FaultProxy.Direction;
import dev.pubsub.testkit.history.Fault;
import dev.pubsub.testkit.history.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A proxy for each node in front of one server, so that a fault hits one node while the others go on. */
final class Proxies implements AutoCloseable {
    /** A node must notice a silent link within 10 seconds, and is then given time to go on without help. */
    private static final Duration SILENCE = Duration.ofSeconds(11);

    private final List<FaultProxy> proxies;
    private final Random random;

    Proxies(int port, Random random) {
        this.proxies =
                Stream.generate(() -> FaultProxy.to(port)).limit(Workload.NODES).toList();
        this.random = random;
    }

    String address(int node) {
        return proxies.get(node).address();
    }

    List<Fault> blips() {
        return List.of(
                fault("refuse connections", MOMENT, FaultProxy::refuse),
                fault("freeze", MOMENT, FaultProxy::freeze),
                fault("swallow replies", MOMENT, FaultProxy::swallowReplies),
                fault("cut mid-request", MOMENT, proxy -> proxy.cutAfter(Direction.TO_SERVER, random.nextInt(5000))),
                fault("cut mid-reply", MOMENT, proxy -> proxy.cutAfter(Direction.TO_CLIENT, random.nextInt(5000))));
    }

    Fault silence() {
        return fault("go silent", SILENCE, FaultProxy::silence);
    }

    @Override
    public void close() {
        proxies.forEach(FaultProxy::close);
    }

    private Fault fault(String name, Duration time, Consumer<FaultProxy> harm) {
        return Fault.outage(name, () -> {
            FaultProxy proxy = Topology.any(proxies, random);
            Topology.lasting(time, () -> harm.accept(proxy), proxy::restore).run();
        });
    }
}
