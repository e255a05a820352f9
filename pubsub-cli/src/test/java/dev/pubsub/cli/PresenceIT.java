package dev.pubsub.cli;

import static dev.pubsub.cli.Run.patiently;
import static dev.pubsub.cli.Run.pubsub;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Member;
import dev.pubsub.PubSub;
import java.util.List;
import java.util.Map;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(Run.Cleanup.class)
class PresenceIT {
    @ParameterizedTest
    @EnumSource
    void ctrlCClosesCleanlyAndItsMemberParts(Servers server) {
        String url = server.freshBus();
        try (PubSub app = Servers.node(url).build()) {
            Run watcher = pubsub("sub", "room", "--presence", "--url", url).listening();
            Run zoe = pubsub("sub", "room", "--name", "Zoë\npart ada", "--url", url);
            watcher.awaitOut("join");
            assertThat(app.members("room")).extracting(Member::name).containsExactly("Zoë\npart ada");

            zoe.listening().interrupt().exits(130);

            // At once, so it was no lease that ran out.
            assertThat(app.members("room")).isEmpty();
            assertThat(zoe.err()).isEqualTo("listening\n");
            patiently()
                    .untilAsserted(() -> assertThat(watcher.lines())
                            .containsExactly("join Zoë\\u000apart ada", "part Zoë\\u000apart ada"));
        }
    }

    @Test
    void whoAndClientsListTheApplicationAndNotThemselves() {
        String url = Servers.REDIS.freshBus();
        assertThat(pubsub("clients", "--url", url).succeeds().err()).isEqualTo("no clients\n");
        try (PubSub app = Servers.node(url).metadata(Map.of("role", "api\r")).build()) {
            app.on("room").name("é\u001b[2J").metadata(Map.of("zone", "eu")).subscribe(message -> {});

            List<String> who = pubsub("who", "room", "--url", url).succeeds().lines();
            assertThat(who).hasSize(2);
            assertThat(who.get(0)).matches("NAME +NODE +SINCE +METADATA");
            assertThat(who.get(1)).startsWith("é\\u001b[2J  " + app.nodeId()).endsWith("  zone=eu");

            List<String> clients = pubsub("clients", "--url", url).succeeds().lines();
            assertThat(clients).hasSize(2);
            assertThat(clients.get(1)).startsWith(app.nodeId()).endsWith("role=api\\u000d");

            assertThat(onlyObject(pubsub("who", "room", "--json", "--url", url)))
                    .containsEntry("name", "é\u001b[2J")
                    .containsEntry("metadata", new Document("zone", "eu"));
            assertThat(onlyObject(pubsub("clients", "--json", "--url", url)))
                    .containsEntry("nodeId", app.nodeId())
                    .containsKeys("since", "lastSeen");
        }
    }

    private static Document onlyObject(Run run) {
        assertThat(run.succeeds().lines()).hasSize(1);
        return Document.parse(run.out());
    }
}
