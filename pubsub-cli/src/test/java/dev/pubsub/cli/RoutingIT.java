package dev.pubsub.cli;

import static dev.pubsub.cli.Run.pubsub;
import static dev.pubsub.testkit.FaultProxy.Direction.TO_CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.RedisServer;
import java.util.List;
import java.util.stream.Stream;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Run.Cleanup.class)
class RoutingIT {
    @Test
    void eachServerSeesOnlyItsOwnTopics() {
        try (RedisServer second = RedisServer.start()) {
            String admin = Servers.REDIS.freshBus();
            String audit = Servers.MONGO.freshBus();
            List<String> routes =
                    List.of("--route", "admin:*=" + admin, "--route", "audit:*=" + audit, "--route=*=" + second.uri());
            Run everything =
                    routed(routes, "sub", "--pattern", "*", "--count=3").listening();

            for (String topic : List.of("admin:ban", "audit:login", "user:7")) {
                routed(routes, "pub", topic, "on " + topic).succeeds();
            }

            assertThat(everything.succeeds().lines())
                    .containsExactlyInAnyOrder("on admin:ban", "on audit:login", "on user:7");
            assertThat(topicsInTheLogOf(admin)).containsExactly("admin:ban");
            assertThat(topicsInTheLogOf(audit)).containsExactly("audit:login");
            assertThat(topicsInTheLogOf(second.uri())).containsExactly("user:7");
        }
    }

    @Test
    void aPatternThatOnlyOverlapsARouteHearsThatRoute() {
        List<String> routes = List.of("--route", "admin:*=" + Servers.REDIS.freshBus());
        Run bans = routed(routes, "sub", "--pattern", "*:ban", "--count=1").listening();

        routed(routes, "pub", "admin:ban", "eve").succeeds();

        assertThat(bans.succeeds().lines()).containsExactly("eve");
    }

    @Test
    void aRedisNodeReceivesOnlyTheTopicsThatItSubscribedTo() {
        String url = Servers.REDIS.freshBus();
        try (FaultProxy proxy = FaultProxy.to(Servers.REDIS_SERVER.port());
                PubSub app = Servers.node(url).build()) {
            String throughProxy = url.replace(Servers.REDIS_SERVER.address(), proxy.address());
            Run sub =
                    pubsub("sub", "wanted", "--count=1", "--url", throughProxy).listening();

            app.broadcast("unwanted", new byte[1_000_000]);
            app.broadcast("wanted", new byte[100_000]);

            assertThat(sub.succeeds().outBytes()).hasSize(100_001);
            assertThat(proxy.bytes(TO_CLIENT)).isBetween(100_000L, 200_000L);
        }
    }

    private static Run routed(List<String> routes, String... args) {
        return pubsub(Stream.concat(Stream.of(args), routes.stream()).toArray(String[]::new));
    }

    /** All that one server holds, read by a node that knows no other, up to a marker. */
    private static List<String> topicsInTheLogOf(String url) {
        try (PubSub alone = Servers.node(url).build()) {
            alone.broadcast("marker", "").join();
        }
        return pubsub("sub", "--pattern", "*", "--from-start", "--json", "--url", url)
                .awaitOut("marker")
                .lines()
                .stream()
                .takeWhile(line -> !line.contains("marker"))
                .map(line -> Document.parse(line).getString("topic"))
                .toList();
    }
}
