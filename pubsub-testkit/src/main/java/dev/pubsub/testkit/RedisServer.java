package dev.pubsub.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A real {@code redis-server} or {@code valkey-server}, whichever comes first on the PATH. */
public final class RedisServer extends Server {
    /** The password of {@link #trustStore()}. */
    public static final String TRUST_STORE_PASSWORD = "changeit";

    private final @Nullable String password;
    private final boolean sentinel;
    private int tlsPort;

    private RedisServer(@Nullable String password, boolean sentinel) {
        this.password = password;
        this.sentinel = sentinel;
    }

    /** Starts one with these extra lines of redis.conf, such as {@code "maxmemory 2mb"} or an ACL {@code user} line. */
    public static RedisServer start(String... config) {
        return new RedisServer(null, false).boot(server -> List.of(), config);
    }

    /** Starts one whose default user needs a password. */
    public static RedisServer startWithPassword(String password, String... config) {
        String escaped = HexFormat.of().withPrefix("\\x").formatHex(password.getBytes(UTF_8));
        return new RedisServer(password, false).boot(server -> List.of("requirepass \"" + escaped + "\""), config);
    }

    /** Starts one that also serves TLS, with a new self-signed certificate. Needs {@code openssl} on the PATH. */
    public static RedisServer startWithTls(String... config) {
        return new RedisServer(null, false).boot(RedisServer::prepareTls, config);
    }

    static RedisServer startSentinel(String... config) {
        return new RedisServer(null, true).boot(server -> List.of(), config);
    }

    static RedisServer startClusterNode(String... config) {
        return new RedisServer(null, false)
                .boot(server -> List.of("cluster-enabled yes", "cluster-port " + server.reservePort()), config);
    }

    /** {@code redis://127.0.0.1:port}, with the password if it has one, or {@code rediss} and the TLS port. */
    public String uri() {
        if (tlsPort != 0) {
            return "rediss://" + Port.HOST + ":" + tlsPort;
        }
        String login =
                password == null ? "" : ":" + URLEncoder.encode(password, UTF_8).replace("+", "%20") + "@";
        return "redis://" + login + address();
    }

    /** The PEM certificate of a server with TLS, valid for 127.0.0.1 and localhost. */
    public Path certificate() {
        return file("tls.crt");
    }

    /** A PKCS #12 store that trusts {@link #certificate()}. */
    public Path trustStore() {
        return file("trust.p12");
    }

    /**
     * Runs a command as the default user, on a new connection.
     *
     * @param words byte arrays are sent as they are, and anything else as its text
     * @return a {@code String}, a {@code Long}, a {@code List} of these, or null
     * @throws IllegalStateException if Redis answers with an error
     */
    public @Nullable Object command(Object... words) {
        try (Resp connection = new Resp(port())) {
            if (password != null) {
                connection.call("AUTH", password);
            }
            return connection.call(words);
        } catch (IOException e) {
            throw new UncheckedIOException(words[0] + " failed on " + address(), e);
        }
    }

    /** The value of a field of {@code INFO}, such as {@code role}; empty if there is no such field. */
    public String info(String field) {
        return text("INFO", "everything")
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .map(line -> line.substring(field.length() + 1))
                .findFirst()
                .orElse("");
    }

    @Override
    public void stop() {
        if (isRunning() && !sentinel) {
            command("SAVE");
        }
        super.stop();
    }

    /** Kills it if it runs, and starts it on the same port with no data. */
    public void restartEmpty() {
        kill();
        io(() -> Files.deleteIfExists(file("dump.rdb")));
        restart();
    }

    String text(Object... words) {
        return String.valueOf(command(words));
    }

    List<?> list(Object... words) {
        return command(words) instanceof List<?> items ? items : List.of();
    }

    boolean isPrimary() {
        return info("role").equals("master");
    }

    boolean isSyncedReplica() {
        return info("master_link_status").equals("up");
    }

    @Override
    List<String> commandLine() {
        String program = Program.find("redis-server", "valkey-server");
        String config = file("redis.conf").toString();
        return sentinel ? List.of(program, config, "--sentinel") : List.of(program, config);
    }

    @Override
    boolean isReady(String log) {
        return log.contains(sentinel ? "+monitor" : "Ready to accept connections");
    }

    private RedisServer boot(Function<RedisServer, List<String>> own, String... extra) {
        return setUp(List.of(this), () -> {
            List<String> lines = new ArrayList<>(List.of("bind " + Port.HOST, "port " + port()));
            if (!sentinel) {
                lines.addAll(List.of("save \"\"", "repl-diskless-sync-delay 0", "enable-debug-command local"));
            }
            lines.addAll(own.apply(this));
            lines.addAll(List.of(extra));
            io(() -> Files.write(file("redis.conf"), lines));
            restart();
            return this;
        });
    }

    private List<String> prepareTls() {
        tlsPort = reservePort();
        List<String> openssl = new ArrayList<>(List.of(Program.find("openssl"), "req", "-x509", "-nodes"));
        openssl.addAll(List.of("-newkey", "rsa:2048", "-days", "2", "-subj", "/CN=localhost"));
        openssl.addAll(List.of("-addext", "subjectAltName=DNS:localhost,IP:" + Port.HOST));
        openssl.addAll(List.of(
                "-keyout", file("tls.key").toString(), "-out", certificate().toString()));
        Program.run(openssl.toArray(String[]::new));
        try (InputStream pem = Files.newInputStream(certificate());
                OutputStream out = Files.newOutputStream(trustStore())) {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            store.setCertificateEntry(
                    "redis", CertificateFactory.getInstance("X.509").generateCertificate(pem));
            store.store(out, TRUST_STORE_PASSWORD.toCharArray());
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("Cannot write the trust store", e);
        }
        return List.of("tls-port " + tlsPort, "tls-cert-file tls.crt", "tls-key-file tls.key", "tls-auth-clients no");
    }
}
