package dev.pubsub.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pubsub.live.bson.MeteorEjson;
import dev.pubsub.live.bson.ValueKey;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Names the topics of one collection. Events say what they are about, so two names that collide do no harm. */
final class Topics {
    private static final int MAX_BYTES = 1024;
    private static final int KEPT_BYTES = 900;

    private final String prefix;
    private final String collection;
    private final boolean meteor;
    private final List<String> whole;
    private final String control;

    Topics(Context context, String collection) {
        this.prefix = context.topicPrefix();
        this.collection = collection;
        this.meteor = context.meteor();
        whole = List.of(topic(collection));
        control = topic(collection + "::~control"); // No id reads like this: a string would get a dash.
    }

    /** Every query hears this one. */
    String control() {
        return control;
    }

    String direct(ValueKey id) {
        return topic(collection + "::" + (meteor ? MeteorEjson.directId(id.value()) : id.text()));
    }

    /** The event for each of these topics, and for its document's own. */
    List<Notice> address(Event event, List<String> topics) {
        List<Notice> notices = new ArrayList<>(topics.size() + 1);
        topics.forEach(topic -> notices.add(new Notice(topic, event)));
        String direct = direct(event.requireId());
        if (!topics.contains(direct)) {
            notices.add(new Notice(direct, event, true));
        }
        return notices;
    }

    List<String> of(LiveOptions options) {
        return of(options.channels(), options.namespaces());
    }

    List<String> of(List<String> channels, List<String> namespaces) {
        if (channels.isEmpty() && namespaces.isEmpty()) {
            return whole;
        }
        List<String> names = new ArrayList<>(channels);
        namespaces.forEach(namespace -> names.add(namespace + "::" + collection));
        return names.stream().map(this::topic).distinct().toList();
    }

    /** Ids and namespaces come from data, so a name that the bus would refuse is made to fit. */
    private String topic(String name) {
        byte[] bytes = (prefix + name).getBytes(UTF_8);
        return bytes.length <= MAX_BYTES
                ? new String(bytes, UTF_8)
                : new String(bytes, 0, KEPT_BYTES, UTF_8) + "#" + UUID.nameUUIDFromBytes(bytes);
    }
}
