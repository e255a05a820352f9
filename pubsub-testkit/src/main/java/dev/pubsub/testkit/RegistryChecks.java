package dev.pubsub.testkit;

import static dev.pubsub.spi.Adapter.Capability.REGISTRY;
import static dev.pubsub.testkit.Wait.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.spi.Registry;
import dev.pubsub.spi.Registry.Lease;
import dev.pubsub.spi.Registry.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The contract of {@link Registry}, with no core. What one link writes, another reads. */
@Needs(REGISTRY)
interface RegistryChecks {

    @Test
    default void registry_leasesLiveByTheServersClockWhateverTheNodeSays(Testbed bed) {
        Registry writer = registry(bed);
        Registry reader = registry(bed);
        List<Lease> leases = List.of(lease(Duration.ofDays(-400)), lease(Duration.ofDays(400)));

        leases.forEach(lease -> result(writer.register(lease, Wait.LIMIT)));

        List<Lease> stored = result(reader.leases());
        assertThat(stored)
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("lastSeen")
                .containsExactlyInAnyOrderElementsOf(leases);
        assertThat(stored)
                .allSatisfy(lease -> assertThat(Duration.between(lease.lastSeen(), Instant.now())
                                .abs())
                        .isLessThan(Duration.ofDays(1)));
        assertThat(result(registry(bed.elsewhere()).leases())).isEmpty();
    }

    @Test
    default void registry_anExpiredLeaseNeverLivesAgainAndItsRowsAreCleanedUp(Testbed bed) {
        Registry registry = registry(bed);
        String stays = register(registry);
        String expires = register(registry);
        Row kept = row("t", stays, "1");
        result(registry.write(List.of(kept), List.of()));
        result(registry.write(List.of(row("t", expires, "2")), List.of()));

        assertThat(result(registry.renew(expires, Duration.ofMillis(100)))).isTrue();

        Wait.untilAsserted(() ->
                assertThat(result(registry.leases())).extracting(Lease::id).containsExactly(stays));
        assertThat(result(registry.renew(expires, Wait.LIMIT))).isFalse();
        Wait.untilAsserted(() -> {
            assertThat(result(registry.renew(stays, Wait.LIMIT))).isTrue();
            assertThat(result(registry.rows("t"))).containsExactly(kept);
        });
        assertThat(result(registry.leases())).extracting(Lease::id).containsExactly(stays);
    }

    @Test
    default void registry_releaseDeletesOneLeaseAndItsRows(Testbed bed) {
        Registry registry = registry(bed);
        String stays = register(registry);
        String released = register(registry);
        Row kept = row("t", stays, "1");
        result(registry.write(List.of(kept), List.of()));
        result(registry.write(List.of(row("t", released, "1"), row("u", released, "2")), List.of()));

        result(registry.release(released));
        result(registry.release(released));

        assertThat(result(registry.renew(released, Wait.LIMIT))).isFalse();
        assertThat(result(registry.leases())).extracting(Lease::id).containsExactly(stays);
        assertThat(result(registry.rows("t"))).containsExactly(kept);
        assertThat(result(registry.rows("u"))).isEmpty();
    }

    @Test
    default void registry_rowsAreKeptApartByTopicAndReplacedByKey(Testbed bed) {
        Registry writer = registry(bed);
        Registry reader = registry(bed);
        String lease = register(writer);
        List<Row> rows = List.of("t", "T", "t ", "t\0", "t:1", "$t.*", "{t}", "\uD83D\uDE00".repeat(256)).stream()
                .map(topic -> row(topic, lease, "1"))
                .toList();
        result(writer.write(rows, List.of()));
        for (Row row : rows) {
            assertThat(result(reader.rows(row.key().topic()))).containsExactly(row);
        }
        Row replaced = new Row(rows.get(0).key(), "renamed", Map.of(), Instant.ofEpochMilli(1));
        Registry.Key absent = new Registry.Key("t", lease, "absent");

        result(writer.write(List.of(replaced), List.of(rows.get(1).key(), absent)));

        assertThat(result(reader.rows(
                        List.of(replaced.key(), rows.get(1).key(), rows.get(2).key(), absent))))
                .containsExactlyInAnyOrder(replaced, rows.get(2));
        assertThat(result(registry(bed.elsewhere()).rows("t"))).isEmpty();
    }

    @Test
    default void registry_takesAThousandRowsOrKeysAtOnce(Testbed bed) {
        Registry registry = registry(bed);
        String lease = register(registry);
        List<Row> rows = TestNode.numbers(0, 1000).stream()
                .map(member -> row("t", lease, member))
                .toList();
        List<Registry.Key> keys = rows.stream().map(Row::key).toList();

        result(registry.write(rows, List.of()));
        assertThat(result(registry.rows("t"))).containsExactlyInAnyOrderElementsOf(rows);
        assertThat(result(registry.rows(keys))).containsExactlyInAnyOrderElementsOf(rows);

        result(registry.write(List.of(), keys));
        assertThat(result(registry.rows("t"))).isEmpty();
    }

    private static Registry registry(Testbed bed) {
        return bed.link(0).link().registry();
    }

    private static String register(Registry registry) {
        Lease lease = lease(Duration.ZERO);
        result(registry.register(lease, Wait.LIMIT.multipliedBy(5)));
        return lease.id();
    }

    private static Lease lease(Duration clockError) {
        Instant now = Instant.ofEpochMilli(System.currentTimeMillis()).plus(clockError);
        return new Lease(UUID.randomUUID().toString(), UUID.randomUUID().toString(), metadata(), now, now);
    }

    private static Row row(String topic, String lease, String member) {
        return new Row(
                new Registry.Key(topic, lease, member), "$a.\0", metadata(), Instant.ofEpochMilli(1_700_000_000_123L));
    }

    private static Map<String, String> metadata() {
        return Map.of("$a.b", "$c", "\0", "", "\uD83D\uDE00", "\"\\\0");
    }
}
