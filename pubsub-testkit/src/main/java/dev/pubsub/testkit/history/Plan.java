package dev.pubsub.testkit.history;

import dev.pubsub.PubSub;
import dev.pubsub.SubscriptionBuilder;
import dev.pubsub.testkit.history.Trail.Kind;
import java.util.List;
import java.util.Random;

/**
 * The options of a subscriber.
 *
 * @param queue its queue's limit in messages, or 0 for the default
 * @param slow whether its dispatcher stalls now and then and, if log-fed, throws
 */
record Plan(Selector selector, Kind kind, int queue, boolean slow, boolean inline, boolean named, boolean watches) {
    /** Beyond so many messages, reading the log from its start would be most of the work. */
    private static final int MAX_REPLAY = 100_000;

    static Plan random(Random random, Scene scene) {
        boolean pattern = random.nextInt(3) == 0;
        List<Selector> selectors = pattern ? Selector.PATTERNS : Selector.EXACT;
        // Low topics are likelier, so that some are crowded while others gain and lose their only subscriber.
        Selector selector = selectors.get(random.nextInt(1 + random.nextInt(selectors.size())));
        Kind kind = switch (random.nextInt(pattern && !scene.oneLog() ? 5 : 10)) {
            case 0, 1, 2, 3 -> Kind.ORDINARY;
            case 4 -> Kind.DROPPING;
            case 5 -> scene.ledger().messages() < MAX_REPLAY ? Kind.FROM_START : Kind.FROM_NOW;
            default -> Kind.FROM_NOW;
        };
        boolean inline = kind == Kind.ORDINARY && random.nextInt(6) == 0;
        boolean slow = !inline && (kind == Kind.DROPPING || random.nextInt(3) == 0);
        int queue = slow ? 1 + random.nextInt(Math.max(1, scene.messages() / 40)) : 0;
        return new Plan(
                selector,
                kind,
                queue,
                slow,
                inline,
                !pattern && random.nextBoolean(),
                !pattern && random.nextBoolean());
    }

    /** All but where it starts and what it is called. */
    SubscriptionBuilder on(PubSub node) {
        SubscriptionBuilder builder = selector.pattern() ? node.onPattern(selector.text()) : node.on(selector.text());
        builder = queue > 0 ? builder.queueLimit(queue, 1 << 20) : builder;
        builder = kind == Kind.DROPPING ? builder.dropOldest() : builder;
        builder = inline ? builder.inline() : builder;
        return watches ? builder.withPresence() : builder;
    }

    @Override
    public String toString() {
        return kind + " on " + selector.text() + (slow ? ", slow with a queue of " + queue : "")
                + (inline ? ", inline" : "") + (named ? ", named" : "") + (watches ? ", watching" : "");
    }
}
