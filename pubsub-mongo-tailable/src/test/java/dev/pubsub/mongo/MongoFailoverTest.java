package dev.pubsub.mongo;

import static dev.pubsub.mongo.Heard.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Message;
import dev.pubsub.PubSub;
import dev.pubsub.testkit.MongoReplicaSet;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MongoFailoverTest {
    @RegisterExtension
    final Nodes nodes = new Nodes();

    @AutoClose
    private final MongoReplicaSet set = MongoReplicaSet.start();

    private final String uri = set.uri(Servers.DATABASE) + "&namespace=" + Servers.freshNamespace();

    @Test
    void rule7_everyMessageArrivesOnceThroughAStepDownAndAKilledPrimary() {
        PubSub reader = nodes.start(uri);
        Heard ordinary = Heard.on(reader);
        Heard logFed = new Heard();
        reader.on(TOPIC).fromNow().subscribe(logFed);
        Traffic traffic = new Traffic(nodes, uri, 3);
        traffic.flow(60);

        set.stepDown();
        Servers.patiently().until(() -> reader.stats().reconnects() > 0);
        traffic.flow(60);
        set.killPrimary();
        traffic.flow(60);
        traffic.stop();

        traffic.assertEachOnceAndInOrder(ordinary);
        traffic.assertEachOnceAndInOrder(logFed);
        assertThat(ordinary.gaps).isEmpty();
        assertThat(logFed.gaps).isEmpty();

        // An id from the first primary means the same after two elections.
        List<Message> messages = List.copyOf(logFed.messages);
        Heard rest = new Heard();
        nodes.start(uri).on(TOPIC).after(messages.get(9).id().orElseThrow()).subscribe(rest);
        assertThat(rest.through(Traffic.END)).isEqualTo(logFed.texts().subList(10, messages.size()));
        assertThat(rest.gaps).isEmpty();
    }
}
