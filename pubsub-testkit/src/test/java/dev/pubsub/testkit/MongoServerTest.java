package dev.pubsub.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import org.junit.jupiter.api.Test;

class MongoServerTest {

    @Test
    void withAuthAdmitsOnlyItsUserAndKeepsItOverARestart() {
        try (MongoServer mongo = MongoServer.startWithAuth("root", "p w@:")) {
            mongo.restart();
            try (MongoClient root = MongoClients.create(mongo.uri("app"));
                    MongoClient stranger = MongoClients.create("mongodb://" + mongo.address())) {
                assertThat(root.listDatabaseNames()).contains("admin");
                assertThatThrownBy(() -> stranger.listDatabaseNames().first()).hasMessageContaining("Unauthorized");
            }
        }
    }
}
