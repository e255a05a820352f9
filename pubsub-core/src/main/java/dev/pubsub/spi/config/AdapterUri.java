package dev.pubsub.spi.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pubsub.PubSubException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An adapter's URI, from which the adapter takes its own parameters before the driver gets the rest.
 * {@link java.net.URI} will not do: it knows no lists of hosts, and its errors repeat the password.
 */
public final class AdapterUri {
    private static final Pattern SHAPE =
            Pattern.compile("(?<scheme>[A-Za-z][A-Za-z0-9+.-]*)://(?<user>[^/?#]*@)?(?<place>[^?#@=]+)"
                    + "(?:\\?(?<query>[^#]*))?(?:(?<fragment>#[^@?&=]*)(?:[?&](?<late>[^#]*))?)?");
    private static final Pattern AT_IN_NAME = Pattern.compile("(^|&)[^=&]*@");
    private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,12}) ?(?:([kmg])i?)?b?");

    private final String scheme;
    private final String user;
    private final String place;
    private final String fragment;
    private final List<String> parameters = new ArrayList<>();

    private AdapterUri(Matcher parts) {
        scheme = parts.group("scheme").toLowerCase(Locale.ROOT);
        user = orEmpty(parts, "user");
        place = parts.group("place");
        fragment = orEmpty(parts, "fragment");
        Pattern.compile("&")
                .splitAsStream(query(parts))
                .filter(parameter -> !parameter.isEmpty())
                .forEach(parameters::add);
    }

    /** Splits a URI, or throws an error that does not repeat it. */
    public static AdapterUri parse(String uri) {
        Matcher parts = SHAPE.matcher(uri.strip());
        if (!parts.matches() || hasStrayAt(parts)) {
            throw new PubSubException(
                    "Malformed URI: expected scheme://[user:password@]host[:port][/path][?name=value],"
                            + " with any / ? # or @ in a password or a value percent-encoded");
        }
        return new AdapterUri(parts);
    }

    /** An unencoded {@code ?} in a password would make its first half look like a host, which errors show. */
    private static boolean hasStrayAt(Matcher parts) {
        String query = query(parts);
        return parts.group("user") == null
                ? query.contains("@")
                : AT_IN_NAME.matcher(query).find();
    }

    /** People also add parameters to a URI that ends in a fragment. */
    private static String query(Matcher parts) {
        return orEmpty(parts, "query") + "&" + orEmpty(parts, "late");
    }

    /** The scheme, in lower case. */
    public String scheme() {
        return scheme;
    }

    /** Removes a parameter, whose name may be in any case, and returns its decoded value. */
    public Optional<String> take(String name) {
        String prefix = name + "=";
        List<String> found = parameters.stream()
                .filter(parameter -> parameter.regionMatches(true, 0, prefix, 0, prefix.length()))
                .toList();
        if (found.size() > 1) {
            throw malformed("it gives " + name + " more than once");
        }
        parameters.removeAll(found);
        try {
            return found.stream().findFirst().map(it -> URLDecoder.decode(it.substring(prefix.length()), UTF_8));
        } catch (IllegalArgumentException e) {
            throw malformed(name + " has a % that two hex digits do not follow");
        }
    }

    /** Removes {@code namespace} and {@code logSize}, which is in bytes or has a binary unit, as in {@code 16MiB}. */
    public Settings takeSettings() {
        return new Settings(
                take("namespace").orElse(Settings.DEFAULT.namespace()),
                take("logSize").map(this::bytes).orElse(Settings.DEFAULT.logSize()));
    }

    /** The names of the parameters that were not taken. */
    public List<String> parameterNames() {
        return parameters.stream().map(parameter -> parameter.split("=", 2)[0]).toList();
    }

    /** The URI for the driver: with its credentials, and without the parameters that were taken. */
    public String forDriver() {
        return scheme + "://" + user + place + (parameters.isEmpty() ? "" : "?" + String.join("&", parameters))
                + fragment;
    }

    /** An error about this URI. The reason must not hold a password, as a driver's message may. */
    public PubSubException malformed(String reason) {
        return new PubSubException("Malformed URI " + this + ": " + reason);
    }

    /** The scheme, hosts and path: safe to print. */
    @Override
    public String toString() {
        return scheme + "://" + place + fragment;
    }

    private long bytes(String size) {
        Matcher parts = SIZE.matcher(size);
        if (parts.matches()) {
            String unit = parts.group(2);
            int shift = unit == null ? 0 : 10 * (1 + "kmg".indexOf(unit.toLowerCase(Locale.ROOT)));
            long number = Long.parseLong(parts.group(1));
            if (number <= Long.MAX_VALUE >> shift) {
                return number << shift;
            }
        }
        throw malformed("logSize must be a number of bytes, or like 16MiB, but is '" + size + "'");
    }

    private static String orEmpty(Matcher parts, String group) {
        return Optional.ofNullable(parts.group(group)).orElse("");
    }
}
