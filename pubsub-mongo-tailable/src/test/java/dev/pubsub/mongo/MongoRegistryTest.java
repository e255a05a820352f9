package dev.pubsub.mongo;

import static com.mongodb.client.model.Filters.eq;
import static dev.pubsub.mongo.Probe.await;
import static dev.pubsub.mongo.Servers.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.spi.Registry;
import dev.pubsub.spi.Registry.Lease;
import dev.pubsub.spi.Registry.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.bson.Document;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MongoRegistryTest {
    private static final Duration LONG = Duration.ofMinutes(10);
    private static final Instant SINCE = Instant.ofEpochMilli(1_700_000_000_123L);
    private static final Map<String, String> HOSTILE = Map.of("$a.b", "$$NOW", "nul\0", "$expires", "é", "");

    private final String namespace = Servers.freshNamespace();
    private final Probe probe = new Probe(Servers.uri(namespace));
    private final Registry registry = probe.link.registry();

    @AfterEach
    void close() {
        probe.close();
    }

    @Test
    void usersTextStaysTextAndTimesAreTheServers() {
        Row row = row("$topic \0.", "a");
        await(registry.register(lease("a"), LONG));
        await(registry.write(List.of(row, row("other", "a")), List.of()));

        assertThat(await(registry.leases())).singleElement().satisfies(lease -> {
            assertThat(lease).isEqualTo(new Lease("a", "$node", HOSTILE, SINCE, lease.lastSeen()));
            assertThat(lease.lastSeen()).isAfter(Instant.now().minusSeconds(60));
        });
        assertThat(await(registry.rows(row.key().topic()))).containsExactly(row);
        assertThat(await(registry.rows(List.of(row.key(), new Registry.Key("none", "a", "m")))))
                .containsExactly(row);

        await(registry.write(List.of(), List.of(row.key())));
        assertThat(await(registry.rows(row.key().topic()))).isEmpty();
        assertThat(await(registry.rows(List.of()))).isEmpty();
    }

    @Test
    void anExpiredLeaseNeverLivesAgainAndAnotherNodeCleansItUp() {
        await(registry.register(lease("a1"), LONG));
        await(registry.register(lease("a"), LONG));
        await(registry.write(List.of(row("t", "a1")), List.of()));
        await(registry.write(List.of(row("t", "a")), List.of()));
        await(registry.renew("a", Duration.ofMillis(1)));
        patiently().until(() -> await(registry.leases()).size() == 1);

        assertThat(await(registry.renew("a1", LONG))).isTrue();
        assertThat(stored("pubsub_clients")).isOne();
        assertThat(await(registry.rows("t"))).containsExactly(row("t", "a1"));
        assertThat(await(registry.renew("a", LONG))).isFalse();
    }

    @Test
    void rowsWrittenAfterTheirLeaseWentDoNotStay() {
        await(registry.register(lease("a"), LONG));
        await(registry.release("a"));
        await(registry.write(List.of(row("t", "a")), List.of()));

        assertThat(stored("pubsub_members")).isZero();
    }

    @Test
    void aNamespaceSeesNeitherALongerOneNorADamagedRow() {
        try (Probe other = new Probe(Servers.uri(namespace + "-x"))) {
            await(other.link.registry().register(lease("a"), LONG));
            await(other.link.registry().write(List.of(row("t", "a")), List.of()));
            Servers.database()
                    .getCollection("pubsub_members")
                    .insertOne(new Document("pubsub", 1)
                            .append("namespace", namespace)
                            .append("topic", "t"));
            await(registry.release("a"));

            assertThat(await(registry.leases())).isEmpty();
            assertThat(await(registry.rows("t"))).isEmpty();
            assertThat(probe.skips).singleElement().asString().contains("pubsub_members");
            assertThat(await(other.link.registry().rows("t"))).hasSize(1);
        }
    }

    private long stored(String collection) {
        return Servers.database().getCollection(collection).countDocuments(eq("namespace", namespace));
    }

    private static Lease lease(String id) {
        return new Lease(id, "$node", HOSTILE, SINCE, Instant.EPOCH);
    }

    private static Row row(String topic, String lease) {
        return new Row(new Registry.Key(topic, lease, "m"), "$name", HOSTILE, SINCE);
    }
}
