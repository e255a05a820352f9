package dev.pubsub.mongo;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.pubsub.spi.RefusedException;
import dev.pubsub.spi.config.AdapterUri;
import java.util.List;
import java.util.Objects;

/** A checked connection string, and the clients made from it. */
final class MongoUri {
    private static final String PLAIN = "mongodb";
    private static final String SRV = "mongodb+srv";
    private static final String DEFAULT_DATABASE = "pubsub";

    private final String text;
    private final String database;

    MongoUri(AdapterUri uri) {
        text = uri.forDriver();
        try {
            database = Objects.requireNonNullElse(parseWithoutDns(uri).getDatabase(), DEFAULT_DATABASE);
        } catch (IllegalArgumentException e) {
            throw uri.malformed(reason(e));
        }
    }

    /**
     * Makes a client, which may wait for DNS. Each link has its own, since the driver would hand a new link the pooled
     * sockets that went silent under the old one, and each would take a timeout to find out.
     */
    Connection connect() {
        MongoClient client;
        try {
            client = MongoClients.create(MongoClientSettings.builder()
                    .applicationName("pubsub")
                    .applyConnectionString(new ConnectionString(text))
                    // Operations have their own limit, but without this a client would wait for ever as it closes.
                    .applyToSocketSettings(socket -> socket.readTimeout(2, SECONDS))
                    .build());
        } catch (IllegalArgumentException e) {
            throw new RefusedException("the driver does not accept the URI: " + reason(e), null);
        }
        return new Connection(client.getDatabase(database), client::close);
    }

    /** The driver looks up a TXT record while it parses an SRV string, so that is checked in its plain form. */
    private static ConnectionString parseWithoutDns(AdapterUri uri) {
        if (uri.scheme().equals(PLAIN)) {
            return new ConnectionString(uri.forDriver());
        }
        if (!uri.scheme().equals(SRV)) {
            throw uri.malformed("the scheme must be " + PLAIN + " or " + SRV);
        }
        AdapterUri plain = AdapterUri.parse(PLAIN + uri.forDriver().substring(SRV.length()));
        plain.take("srvServiceName");
        plain.take("srvMaxHosts");
        ConnectionString parsed = new ConnectionString(plain.forDriver());
        List<String> hosts = parsed.getHosts();
        if (hosts.size() != 1 || hosts.get(0).contains(":")) {
            throw uri.malformed(SRV + " takes one host name and no port");
        }
        return parsed;
    }

    /** Some drivers pass on the JDK's complaint about an escape. It quotes the text around it, which may be a password. */
    private static String reason(IllegalArgumentException e) {
        String message = String.valueOf(e.getMessage());
        return message.contains("URLDecoder") ? "it has a % that cannot be decoded" : message;
    }
}
