package dev.pubsub.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Log;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Registry;
import dev.pubsub.spi.Slice;
import dev.pubsub.testkit.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Pins version 1 of the stored format. A golden file is a Redis command a line, with {@code %XX} for odd bytes. Never
 * change one: a later release must still read what it holds.
 */
class FormatTest extends Nodes implements Receiver {
    private static final Path GOLDEN = Path.of("src/test/resources/golden");
    private static final String LOG = "0123456789ab";
    private static final String EPOCH = "1800000000000123456";
    private static final Instant SINCE = Instant.ofEpochMilli(1_700_000_000_000L);
    private static final Map<String, String> METADATA = Map.of("zone", "eu");
    private static final Registry.Row ROW =
            new Registry.Row(new Registry.Key("room 7", "lease-1", "member-1"), "Ada", METADATA, SINCE);
    private static final Batch BATCH = new Batch("node-1", 7, List.of(slice(0, "a", "one", ""), slice(1, "é", "two")));

    private final RedisServer server = closing(RedisServer.start());
    private final List<String> troubles = new CopyOnWriteArrayList<>();

    private static Slice slice(int index, String topic, String... texts) {
        List<byte[]> payloads = Stream.of(texts).map(Request::bytes).toList();
        return new Slice("node-1", 7, index, topic, Slice.Kind.MESSAGES, payloads);
    }

    private static <T> T result(CompletionStage<T> stage) {
        return stage.toCompletableFuture().join();
    }

    private Link connect() {
        return closing(result(closing(RedisAdapter.create(server.uri())).connect(0, this)));
    }

    @Test
    void whatIsWrittenAndPublishedMatchesTheGoldenFiles() throws IOException {
        RedisClient client = closing(RedisClient.create(server.uri()));
        StatefulRedisPubSubConnection<String, String> connection = client.connectPubSub(new StringCodec(ISO_8859_1));
        List<String> published = new CopyOnWriteArrayList<>();
        connection.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(String pattern, String channel, String message) {
                published.add(line(List.of("PUBLISH", channel, message.replaceAll("x{2048}", "<2048x>"))));
            }
        });
        connection.sync().psubscribe("*");

        Link link = connect();
        result(link.broadcast(BATCH));
        Registry.Lease lease = new Registry.Lease("lease-1", "node-1", METADATA, SINCE, SINCE);
        result(link.registry().register(lease, Duration.ofHours(1)));
        result(link.registry().write(List.of(ROW), List.of()));
        assertThat(steady(dump(connection.sync()))).isEqualTo(Files.readString(GOLDEN.resolve("keys-v1.txt")));

        result(link.broadcast(new Batch("node-2", 7, List.of(slice(0, "large", "x".repeat(2048))))));
        connection.sync().ping();
        assertThat(steady(published)).isEqualTo(Files.readString(GOLDEN.resolve("messages-v1.txt")));
    }

    @Test
    void theGoldenKeysAreReadAndAppendedTo() throws IOException {
        for (String line : Files.readAllLines(GOLDEN.resolve("keys-v1.txt"))) {
            server.command(Stream.of(line.split(" ")).map(FormatTest::unescape).toArray());
        }
        Link link = connect();
        String first = LOG + "-" + EPOCH + "-0";
        assertThat(result(link.log().oldest())).isEqualTo(first);
        Log.Page page = result(link.log().read(first, false, LOG + "-" + EPOCH + "-1", 1000));
        assertThat(page.gap()).isNull();
        assertThat(page.entries().get(0).slices()).usingRecursiveComparison().isEqualTo(BATCH.slices());
        assertThat(result(link.registry().rows("room 7"))).containsExactly(ROW);
        assertThat(result(link.registry().leases()))
                .map(Registry.Lease::metadata)
                .containsExactly(METADATA);

        Object entries = server.command("XLEN", "pubsub:{bus}:log");
        result(link.broadcast(BATCH));
        assertThat(server.command("XLEN", "pubsub:{bus}:log"))
                .as("after a repeat")
                .isEqualTo(entries);
        result(link.broadcast(new Batch("node-1", 8, BATCH.slices())));
        assertThat(server.command("XLEN", "pubsub:{bus}:log")).isEqualTo((Long) entries + 1);
        assertThat(troubles).isEmpty();
    }

    @Test
    void aClustersPartitionsMatchTheGoldenFile() throws IOException {
        StringBuilder table = new StringBuilder();
        for (String topic : numbers(0, 20).stream().map(i -> "é:" + i).toList()) {
            Names names = new Names("pubsub", 0, true, Names.partitionOf(topic, Names.CLUSTER_PARTITIONS));
            table.append("%s partition %d slot %d channel %s wide %s\n"
                    .formatted(
                            topic,
                            names.partition(),
                            names.slot(),
                            new String(names.channel(topic), UTF_8),
                            new String(names.wideChannel(), UTF_8)));
            assertThat(names.slot() * Names.CLUSTER_PARTITIONS / 16_384).isEqualTo(names.partition());
        }
        assertThat(table.toString()).isEqualTo(Files.readString(GOLDEN.resolve("cluster-v1.txt")));
    }

    private static List<String> dump(RedisCommands<String, String> redis) {
        List<String> lines = new ArrayList<>();
        for (String key : redis.keys("*").stream().sorted().toList()) {
            switch (redis.type(key)) {
                case "hash" ->
                    new TreeMap<>(redis.hgetall(key))
                            .forEach((field, value) -> lines.add(line(List.of("HSET", key, field, value))));
                case "set" -> redis.smembers(key).forEach(member -> lines.add(line(List.of("SADD", key, member))));
                case "zset" ->
                    redis.zrangeWithScores(key, 0, -1)
                            .forEach(it -> lines.add(
                                    line(List.of("ZADD", key, Long.toString((long) it.getScore()), it.getValue()))));
                default -> {
                    // Not XRANGE's own method, whose map would keep only one of the fields named d.
                    List<List<?>> entries =
                            redis.eval("return redis.call('XRANGE', KEYS[1], '-', '+')", ScriptOutputType.MULTI, key);
                    for (List<?> entry : entries) {
                        List<Object> words = new ArrayList<>(List.of("XADD", key, entry.get(0)));
                        words.addAll((List<?>) entry.get(1));
                        lines.add(line(words));
                    }
                }
            }
        }
        return lines;
    }

    /** Replaces what differs from run to run. Times become one in the year 2200, so that nothing has expired. */
    private String steady(List<String> lines) {
        return (String.join("\n", lines) + "\n")
                .replace(server.command("HGET", "pubsub:{bus}:state", "name").toString(), LOG)
                .replace(server.command("HGET", "pubsub:{bus}:state", "epoch").toString(), EPOCH)
                .replaceAll("\\b[0-9a-f]{40}\\b", "f".repeat(40))
                .replaceAll("(?<=%20| )\\d{13}\\b", "7258118400000");
    }

    private static String line(List<?> words) {
        return words.stream()
                .map(word -> word.equals("")
                        ? "\"\""
                        : Pattern.compile("[^!-~]|%")
                                .matcher(word.toString())
                                .replaceAll(odd ->
                                        "%%%02X".formatted((int) odd.group().charAt(0))))
                .collect(Collectors.joining(" "));
    }

    private static byte[] unescape(String word) {
        return Pattern.compile("%(..)")
                .matcher(word.equals("\"\"") ? "" : word)
                .replaceAll(odd -> Matcher.quoteReplacement(Character.toString(HexFormat.fromHexDigits(odd.group(1)))))
                .getBytes(ISO_8859_1);
    }

    @Override
    public void receive(Slice slice, String entry) {}

    @Override
    public void progress(String entry) {}

    @Override
    public void gap(String reason) {
        troubles.add(reason);
    }

    @Override
    public void skipped(String reason) {
        troubles.add(reason);
    }

    @Override
    public void broken(Throwable cause) {
        troubles.add(cause.toString());
    }
}
