package dev.pubsub.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.pubsub.Dispatcher;
import dev.pubsub.Events;
import dev.pubsub.Inbox;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.local.LocalNetwork;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The snippets of the page on presence. */
class PresenceManualTest {
    private final LocalNetwork network = LocalNetwork.create();

    @AutoClose
    private final PubSub a = PubSub.builder().route("*", network.adapter()).build();

    @AutoClose
    private final PubSub b = PubSub.builder().route("*", network.adapter()).build();

    @Test
    void members() {
        List<String> lines = new CopyOnWriteArrayList<>();
        Subscription archiver = a.on("logs")
                .name("archiver-1")
                .metadata(Map.of("zone", "eu"))
                .subscribe(message -> lines.add(message.text()));

        List<Member> members = b.members("logs");
        archiver.updateMetadata(Map.of("zone", "us"));

        assertThat(members).extracting(Member::metadata).containsExactly(Map.of("zone", "eu"));
        assertThat(a.members("logs")).extracting(Member::metadata).containsExactly(Map.of("zone", "us"));
        b.broadcast("logs", "started");
        await().until(() -> lines.equals(List.of("started")));
    }

    @Test
    void watching() {
        Map<String, Member> online = new ConcurrentHashMap<>();
        Subscription archiver = a.on("logs").name("archiver-1").subscribe(message -> {});

        b.on("logs").withPresence().subscribe(new Dispatcher() {
            @Override
            public void dispatch(Message message) {}

            @Override
            public void onJoin(Member member) {
                online.put(member.id(), member);
            }

            @Override
            public void onPart(Member member) {
                online.remove(member.id());
            }
        });

        await().until(() -> online.size() == 1);
        archiver.close();
        await().until(online::isEmpty);
    }

    @Test
    void longPolling() {
        a.on("logs").name("archiver-1").subscribe(message -> {});

        Inbox inbox = b.on("logs").withPresence().inbox();
        Events events = inbox.poll(100, Duration.ofSeconds(25));
        List<Member> joined = events.joins();
        List<Message> messages = events.messages();

        assertThat(joined).extracting(Member::name).containsExactly("archiver-1");
        assertThat(messages).isEmpty();
    }
}
