package dev.pubsub.mongo;

import static dev.pubsub.mongo.Servers.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Records what a subscription is told. */
final class Heard implements Dispatcher {
    static final String TOPIC = "t";

    final Queue<Message> messages = new ConcurrentLinkedQueue<>();
    final Queue<Gap> gaps = new ConcurrentLinkedQueue<>();
    final Queue<String> present = new ConcurrentLinkedQueue<>();

    static Heard on(PubSub node) {
        Heard heard = new Heard();
        node.subscribe(TOPIC, heard);
        return heard;
    }

    List<String> texts() {
        return messages.stream().map(Message::text).toList();
    }

    /** Everything up to a last message, so that nothing more can be on its way. */
    List<String> through(String last) {
        patiently()
                .untilAsserted(() -> assertThat(texts().contains(last))
                        .as("heard %s; has %d messages and the gaps %s", last, messages.size(), gaps)
                        .isTrue());
        return texts();
    }

    @Override
    public void dispatch(Message message) {
        messages.add(message);
    }

    @Override
    public void onGap(Gap gap) {
        gaps.add(gap);
    }

    @Override
    public void onJoin(Member member) {
        present.add(member.name());
    }

    @Override
    public void onPart(Member member) {
        present.remove(member.name());
    }
}
