package dev.pubsub.mongo;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.event.CommandListener;
import com.mongodb.event.CommandStartedEvent;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A client of the standalone server that counts what is sent through it. */
final class Commands implements CommandListener, AutoCloseable {
    static final String SCAN = "tailable find";

    private final Queue<String> names = new ConcurrentLinkedQueue<>();
    private final MongoClient client = MongoClients.create(MongoClientSettings.builder()
            .applyConnectionString(new ConnectionString(Servers.standalone().uri(Servers.DATABASE)))
            .addCommandListener(this)
            .build());

    MongoAdapter adapter(String namespace) {
        return MongoAdapter.builder(client.getDatabase(Servers.DATABASE))
                .namespace(namespace)
                .build();
    }

    long count(String name) {
        return names.stream().filter(name::equals).count();
    }

    @Override
    public void commandStarted(CommandStartedEvent event) {
        names.add(event.getCommand().containsKey("tailable") ? SCAN : event.getCommandName());
    }

    @Override
    public void close() {
        client.close();
    }
}
