package dev.pubsub.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pubsub.redis.Deployment.Kind;
import dev.pubsub.spi.config.AdapterUri;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.SslVerifyMode;
import java.io.File;
import java.net.URLDecoder;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads Redis URIs. Lettuce's own parser ignores unknown parameters, and its errors repeat the password. */
final class RedisUris {
    private static final Pattern SCHEME = Pattern.compile("redis(?<tls>s)?(?:-(?<kind>sentinel|cluster))?");
    private static final Pattern PARTS =
            Pattern.compile("[^:]+://(?:(?<user>[^/?#]*)@)?(?<hosts>[^/?#]*)/?(?<database>[^?#]*)[^#]*#?(?<master>.*)");
    private static final Pattern HOST =
            Pattern.compile("(?:\\[(?<ipv6>[\\w:.%]+)]|(?<name>[\\p{L}\\p{N}_.-]+))(?::(?<port>\\d{1,5}))?");
    private static final Pattern AGE = Pattern.compile("(\\d{1,9}) ?(ms|s|m|h|d)");
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "ms", ChronoUnit.MILLIS,
            "s", ChronoUnit.SECONDS,
            "m", ChronoUnit.MINUTES,
            "h", ChronoUnit.HOURS,
            "d", ChronoUnit.DAYS);

    private RedisUris() {}

    static Optional<Duration> takeLogAge(AdapterUri uri) {
        return uri.take("logAge").map(age -> {
            Matcher parts = AGE.matcher(age.toLowerCase(Locale.ROOT));
            if (!parts.matches()) {
                throw uri.malformed("logAge must be a number with ms, s, m, h or d, like 30m, but is '" + age + "'");
            }
            return Duration.of(Long.parseLong(parts.group(1)), UNITS.get(parts.group(2)));
        });
    }

    static boolean takePlain(AdapterUri uri) {
        Optional<String> format = uri.take("format");
        if (format.isPresent() && !format.get().equalsIgnoreCase("plain")) {
            throw uri.malformed("format can only be plain, but is '" + format.get() + "'");
        }
        return format.isPresent();
    }

    /** Reads all that the adapter's own settings left, and refuses a parameter that nothing took. */
    static Deployment deployment(AdapterUri uri) {
        Matcher scheme = SCHEME.matcher(uri.scheme());
        Matcher parts = PARTS.matcher(uri.forDriver());
        if (!scheme.matches() || !parts.matches()) {
            throw uri.malformed("expected the scheme redis, redis-sentinel or redis-cluster, with rediss for TLS");
        }
        Kind kind = scheme.group("kind") == null
                ? Kind.STANDALONE
                : Kind.valueOf(scheme.group("kind").toUpperCase(Locale.ROOT));

        RedisURI template = new RedisURI();
        ClientOptions.Builder options = ClientOptions.builder();
        if (scheme.group("tls") != null) {
            template.setSsl(true);
            uri.take("verifyPeer").ifPresent(mode -> template.setVerifyPeer(verifyMode(uri, mode)));
            options.sslOptions(takeTlsFiles(uri));
        }
        Optional.ofNullable(parts.group("user")).ifPresent(user -> setCredentials(uri, template, user));
        template.setDatabase(database(uri, kind, uri.take("database").orElse(parts.group("database"))));
        uri.take("clientName").filter(name -> !name.isEmpty()).ifPresent(template::setClientName);

        List<RedisURI> entries = new ArrayList<>();
        Deployment deployment = new Deployment(kind, entries, template, options.build(), null);
        for (String host : parts.group("hosts").split(",", -1)) {
            entries.add(entry(uri, deployment, host));
        }
        if (kind == Kind.SENTINEL) {
            takeSentinelSettings(uri, deployment, decode(uri, parts.group("master")));
        } else if (!parts.group("master").isEmpty()) {
            throw uri.malformed("only a redis-sentinel URI ends in #name");
        } else if (kind == Kind.STANDALONE && entries.size() > 1) {
            throw uri.malformed("several hosts need the scheme redis-sentinel or redis-cluster");
        }
        if (!uri.parameterNames().isEmpty()) {
            throw uri.malformed("'" + uri.parameterNames().get(0) + "' is not a parameter of " + uri.scheme()
                    + " URIs, or has no value");
        }
        return deployment;
    }

    private static RedisURI entry(AdapterUri uri, Deployment deployment, String text) {
        Matcher parts = HOST.matcher(text);
        if (!parts.matches()) {
            throw uri.malformed("expected host or host:port");
        }
        boolean sentinel = deployment.kind() == Kind.SENTINEL;
        String host = parts.group("name") != null ? parts.group("name") : parts.group("ipv6");
        int port = Optional.ofNullable(parts.group("port"))
                .map(Integer::parseInt)
                .orElse(sentinel ? RedisURI.DEFAULT_SENTINEL_PORT : RedisURI.DEFAULT_REDIS_PORT);
        if (port < 1 || port > 65_535) {
            throw uri.malformed("the port must be from 1 to 65535");
        }
        return sentinel
                ? RedisURI.Builder.redis(host, port)
                        .withSsl(deployment.template())
                        .build()
                : deployment.at(host, port);
    }

    private static void takeSentinelSettings(AdapterUri uri, Deployment deployment, String fragment) {
        String master = uri.take("sentinelMasterId").orElse(fragment);
        if (master.isEmpty()) {
            throw uri.malformed("it must name the master, by #name or ?sentinelMasterId=name");
        }
        deployment.template().setSentinelMasterId(master);
        uri.take("sentinelPassword").ifPresent(password -> {
            String user = uri.take("sentinelUsername").orElse("default");
            deployment.entries().forEach(sentinel -> sentinel.setAuthentication(user, password));
        });
    }

    /** Text without a colon is a password, as it is to redis-cli and Lettuce. */
    private static void setCredentials(AdapterUri uri, RedisURI target, String text) {
        int colon = text.indexOf(':');
        String password = decode(uri, text.substring(colon + 1));
        if (colon > 0) {
            target.setAuthentication(decode(uri, text.substring(0, colon)), password);
        } else if (!password.isEmpty()) {
            target.setAuthentication(password);
        }
    }

    private static int database(AdapterUri uri, Kind kind, String text) {
        if (!text.matches("\\d{0,9}")) {
            throw uri.malformed("the database must be a number");
        }
        int database = text.isEmpty() ? 0 : Integer.parseInt(text);
        if (database != 0 && kind == Kind.CLUSTER) {
            throw uri.malformed("a Cluster has only database 0");
        }
        return database;
    }

    private static SslVerifyMode verifyMode(AdapterUri uri, String mode) {
        return switch (mode.toLowerCase(Locale.ROOT)) {
            case "full", "true" -> SslVerifyMode.FULL;
            case "ca" -> SslVerifyMode.CA;
            case "none", "false" -> SslVerifyMode.NONE;
            default -> throw uri.malformed("verifyPeer must be full, ca or none, but is '" + mode + "'");
        };
    }

    private static SslOptions takeTlsFiles(AdapterUri uri) {
        SslOptions.Builder tls = SslOptions.builder();
        takeFile(uri, "caFile").ifPresent(tls::trustManager);
        Optional<File> certificate = takeFile(uri, "certFile");
        Optional<File> key = takeFile(uri, "keyFile");
        if (certificate.isPresent() != key.isPresent()) {
            throw uri.malformed("certFile and keyFile go together");
        }
        certificate.ifPresent(file -> tls.keyManager(file, key.orElseThrow(), null));
        return tls.build();
    }

    private static Optional<File> takeFile(AdapterUri uri, String name) {
        Optional<File> file = uri.take(name).map(File::new);
        if (file.isPresent() && !(file.get().isFile() && file.get().canRead())) {
            throw uri.malformed(name + " names " + file.get() + ", which is not a readable file");
        }
        return file;
    }

    /** A plus sign is a space only in a query, and generated passwords are full of them. */
    private static String decode(AdapterUri uri, String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw uri.malformed("it has a % that two hex digits do not follow; write a % itself as %25");
        }
    }
}
