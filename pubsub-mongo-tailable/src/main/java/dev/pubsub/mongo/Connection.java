package dev.pubsub.mongo;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.mongodb.MongoClientSettings;
import com.mongodb.MongoInterruptedException;
import com.mongodb.ReadConcern;
import com.mongodb.ReadPreference;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoDatabase;

/** One link's view of the database, with the settings that the delivery rules need, whatever the client's are. */
final class Connection {
    private final MongoDatabase database;
    private final Runnable closeClient;

    Connection(MongoDatabase database, Runnable closeClient) {
        this.database = database.withCodecRegistry(MongoClientSettings.getDefaultCodecRegistry())
                .withReadPreference(ReadPreference.primary())
                .withReadConcern(ReadConcern.MAJORITY)
                .withWriteConcern(WriteConcern.MAJORITY)
                .withTimeout(Patience.USUAL_SECONDS, SECONDS);
        this.closeClient = closeClient;
    }

    MongoDatabase database() {
        return database;
    }

    void close() {
        // On an interrupted thread the driver could give up before it has stopped its own threads.
        boolean interrupted = Thread.interrupted();
        try {
            closeClient.run();
        } catch (MongoInterruptedException e) {
            // The adapter is closing, and has stopped waiting for a server that does not answer.
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
