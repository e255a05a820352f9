package dev.pubsub.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.pubsub.Member;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.RedisCluster;
import dev.pubsub.testkit.RedisServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Passwords, ACLs and TLS. */
class AccessTest extends Nodes {
    private static final String SECRET = "hunter2";

    /** The words of the page's {@code ACL SETUSER} command for this user, so that the page itself is what is tested. */
    private static List<String> documentedAcl(String page, String user) throws IOException {
        Matcher command = Pattern.compile("(?s)ACL SETUSER " + user + " .*?(?=```)")
                .matcher(Files.readString(Path.of("../docs", page)));
        assertThat(command.find()).isTrue();
        return List.of(command.group().strip().split("\\s+"));
    }

    private static String as(String user, String uri) {
        return uri.replace("://", "://" + user + ":secret@");
    }

    @Test
    void everythingWorksWithExactlyTheDocumentedAcl() throws IOException {
        RedisServer server = closing(RedisServer.start());
        useEverything(List.of(server), documentedAcl("redis.md", "shop"), as("shop", server.uri()) + "/1");
    }

    @Test
    void everythingWorksOnAClusterWithExactlyTheDocumentedAcl() throws IOException {
        RedisCluster cluster = Servers.cluster();
        useEverything(cluster.nodes(), documentedAcl("redis.md", "shop-cluster"), as("shop-cluster", cluster.uri()));
    }

    private void useEverything(List<RedisServer> servers, List<String> acl, String uri) {
        for (RedisServer server : servers) {
            server.command(acl.toArray());
            server.command("CONFIG", "RESETSTAT");
        }
        PubSub reader = node(RedisAdapter.create(uri + "?namespace=shop"));
        PubSub writer = node(RedisAdapter.create(uri + "?namespace=shop"));
        Heard exact = Heard.on(reader.on("a:1").name("ada"));
        Heard pattern = Heard.on(reader.onPattern("a:*"));
        Heard otherPattern = Heard.on(reader.onPattern("b:*"));
        Heard.on(writer.on("a:1").withPresence());
        send(writer, "a:1", "one");
        exact.expect("one");
        pattern.expect("one");
        pattern.close();
        Heard.on(writer.on("a:1").fromStart()).expect("one");
        send(writer, "b:1", "two");
        otherPattern.expect("two");
        await().untilAsserted(() ->
                assertThat(writer.members("a:1")).map(Member::name).containsExactly("ada"));
        exact.close();
        otherPattern.close();
        await().until(() -> writer.members("a:1").isEmpty());
        assertThat(writer.clients()).hasSize(2);

        PubSub trimming = node(RedisAdapter.create(uri + "?namespace=shop&logSize=4096"));
        numbers(0, 20).forEach(i -> send(trimming, "a:1", "x".repeat(500)));
        trimming.close();
        assertThat(reader.stats().reconnects() + writer.stats().reconnects()).isZero();

        await().untilAsserted(() -> {
            String used = servers.stream()
                    .map(server -> server.command("INFO", "commandstats"))
                    .toList()
                    .toString();
            assertThat(acl)
                    .as("no permission is more than needed")
                    .filteredOn(word -> word.startsWith("+"))
                    .allSatisfy(word -> assertThat(used).contains("cmdstat_" + word.substring(1) + ":"));
        });
    }

    @Test
    void plainChannelsWorkWithExactlyTheDocumentedAclAndARefusalSparesOtherSubscriptions() throws IOException {
        RedisServer server = Servers.standalone();
        server.command(documentedAcl("plain-redis.md", "news").toArray());
        PubSub node = node(RedisAdapter.plain(as("news", server.uri())));
        Heard exact = Heard.on(node.on("news.1"));
        Heard pattern = Heard.on(node.onPattern("news.*"));

        assertThatThrownBy(() -> node.subscribe("secrets", message -> {})).hasMessageContaining("NOPERM");
        assertThat(node.broadcast("secrets", "no"))
                .failsWithin(LIMIT)
                .withThrowableThat()
                .withMessageContaining("NOPERM");
        send(node, "news.1", "yes");
        exact.expect("yes");
        pattern.expect("yes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"evalsha", "info", "xadd", "hset", "publish"})
    void rule6_aMissingPermissionFailsTheBroadcastByNameAndStoresNothing(String command) {
        RedisServer server = closing(RedisServer.start());
        server.command("ACL", "SETUSER", "app", "on", ">secret", "~*", "&*", "+@all", "-" + command);
        send(node(server.uri()), "t", "the log exists");
        PubSub node = node(as("app", server.uri()));

        Throwable error = catchThrowable(() -> node.broadcast("t", "refused").join());
        assertThat(error.getCause()).isInstanceOf(PubSubException.class).hasMessageContaining("ACL permission");
        // Redis 7.0 does not say which of a script's commands it refused.
        assertThat(error.getCause().getMessage())
                .containsPattern("(?i)" + command + "|this command or subcommand")
                .doesNotContain("secret");
        assertThat(server.command("XRANGE", key("log"), "-", "+").toString()).doesNotContain("refused");
    }

    @Test
    void aWrongOrMissingPasswordIsNamedAndNeverShown() {
        RedisServer server = closing(RedisServer.startWithPassword("right"));
        // Like a server before Redis 6, this one answers HELLO by quoting it.
        RedisServer echoing = closing(RedisServer.start("rename-command HELLO \"\""));
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream stderr = System.err;
        System.setErr(new PrintStream(log, true, UTF_8));
        List<Throwable> errors = new ArrayList<>();
        try {
            for (String uri : List.of(
                    "redis://:" + SECRET + "@" + server.address(),
                    "redis-cluster://me:" + SECRET + "@" + server.address(),
                    "redis://" + server.address(),
                    "redis://:" + SECRET + "@" + echoing.address())) {
                PubSub node = node(uri);
                errors.add(catchThrowable(() -> node.subscribe("t", message -> {})));
                errors.add(catchThrowable(() -> node.broadcast("t", "x").join()).getCause());
                System.err.println(node.stats());
                node.close();
            }
            errors.forEach(error -> error.printStackTrace(System.err));
        } finally {
            System.setErr(stderr);
        }
        assertThat(errors).hasOnlyElementsOfType(PubSubException.class);
        assertThat(errors.subList(0, 4))
                .allSatisfy(
                        error -> assertThat(error).hasMessageContainingAll("wrong user name or password", "127.0.0.1"));
        assertThat(errors.get(4)).hasMessageContaining("needs a password");
        assertThat(errors.get(6)).hasMessageContaining("Redis 7");
        assertThat(log.toString(UTF_8)).contains("WARN").doesNotContain(SECRET);
    }

    @Test
    void rule6_oneSeedsRefusalFailsNothingWhileAnotherSeedIsDown() {
        FaultProxy seed = closing(FaultProxy.to(Servers.cluster().nodes().get(0).port()));
        seed.refuse();
        PubSub node = node("redis-cluster://" + Servers.standalone().address() + "," + seed.address());
        CompletableFuture<Void> stored = node.broadcast("t", "kept");
        awaitProblem(node, "not part of a Cluster");
        seed.restore();
        assertThat(stored).succeedsWithin(LIMIT);
    }

    @Test
    void aPasswordMayHoldAnyCharacter() {
        RedisServer server = closing(RedisServer.startWithPassword("p@ss:w/rd?#% é+"));
        send(node(server.uri()), "t", "encoded");
        send(node("redis://p@ss%3Aw%2Frd%3F%23%25%20é+@" + server.address()), "t", "as typed");
        assertThat(server.command("XLEN", key("log"))).isEqualTo(3L);
    }

    @Test
    void anUnreachableServerIsNamed() {
        FaultProxy closed = closing(FaultProxy.to(Servers.standalone().port()));
        closed.refuse();
        for (String scheme : List.of("redis://%s", "redis-sentinel://%s#main", "redis-cluster://%s")) {
            PubSub node = node(
                    PubSub.builder().timeout(Duration.ofMillis(200)),
                    adapter(scheme.formatted(":" + SECRET + "@" + closed.address()))
                            .build());
            awaitProblem(node, "Connection refused");
            assertThatThrownBy(() -> node.subscribe("t", message -> {}))
                    .isInstanceOf(PubSubException.class)
                    .hasMessageContainingAll(closed.address(), "Connection refused")
                    .hasMessageNotContaining(SECRET);
        }
    }

    @Test
    void tlsChecksTheServerAndCanShowAClientCertificate() {
        RedisServer server = closing(RedisServer.startWithTls());
        String trusting = server.uri() + "?caFile=" + server.certificate();
        Heard heard = Heard.on(node(trusting).on("t"));
        send(node(server.uri() + "?verifyPeer=none"), "t", "unchecked");
        awaitProblem(node(server.uri()), "certification path");

        server.command("CONFIG", "SET", "tls-ca-cert-file", server.certificate(), "tls-auth-clients", "yes");
        Path key = server.certificate().resolveSibling("tls.key");
        send(node(trusting + "&certFile=" + server.certificate() + "&keyFile=" + key), "t", "mutual");
        heard.expect("unchecked", "mutual");
        awaitProblem(node(trusting), server.uri());
    }
}
