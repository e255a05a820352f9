package dev.pubsub.cli;

import dev.pubsub.Event;
import dev.pubsub.Inbox;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.SubscriptionBuilder;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sub",
        header = "Print a topic's messages, one a line.",
        description = "%nSays 'listening' on stderr once no message can pass it by, and tells there of outages and of"
                + " gaps, where messages may be missing. Ends on Ctrl-C.%n",
        abbreviateSynopsis = true,
        sortOptions = false,
        footer = {
            "%nExamples:",
            "  pubsub sub news --url redis://localhost",
            "  pubsub sub --pattern 'user:*' --json --url redis://localhost",
            "  pubsub sub audit --from-start --count 10 --url mongodb://localhost/app",
            "  pubsub sub room:7 --name ada --presence --url redis://localhost"
        })
final class Sub implements Runnable {
    private static final int EVENTS_PER_WRITE = 4096;
    private static final Duration POLL = Duration.ofHours(1);

    private final Console console;

    @Parameters(paramLabel = "TOPIC", description = "The topic, or with --pattern a glob.")
    String topic = "";

    @Option(names = "--pattern", description = "TOPIC is a glob: * is any run, ? one character, and \\ escapes.")
    boolean pattern;

    @Option(names = "--count", paramLabel = "N", description = "Exit after N messages.")
    long count = Long.MAX_VALUE;

    @Option(names = "--after", paramLabel = "ID", description = "Start just after this id, which --json shows.")
    @Nullable
    String after;

    @Option(names = "--from-start", description = "Start with all that the log still holds.")
    boolean fromStart;

    @Option(names = "--name", paramLabel = "NAME", description = "Be a member of the topic, which 'who' lists.")
    @Nullable
    String name;

    @Option(names = "--presence", description = "Also print 'join NAME' and 'part NAME'.")
    boolean presence;

    @Option(names = "--json", description = "Print an object a line, with id, topic, sender and data.")
    boolean json;

    @Mixin
    BusOptions bus = new BusOptions();

    Sub(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        checkOptions();
        MessageId start = parseAfter();
        List<Route> routes = pattern ? bus.routesForPattern(topic) : bus.routesFor(topic);
        try (Node node = Node.connect("sub", bus, routes, console)) {
            SubscriptionBuilder subscription = subscriptionOn(node.pubsub());
            if (start != null) {
                subscription = subscription.after(start);
            } else if (fromStart) {
                subscription = subscription.fromStart();
            }
            try (Inbox inbox = subscription.inbox()) {
                node.tellOfOutages();
                console.note("listening");
                print(inbox);
            }
        }
    }

    private void checkOptions() {
        if (count < 0) {
            throw new Misuse("--count must not be negative");
        }
        if (after != null && fromStart) {
            throw new Misuse("Give --after or --from-start, not both");
        }
        if (pattern && (name != null || presence)) {
            throw new Misuse("--name and --presence need one topic, not a --pattern");
        }
        // An in-process bus objects to a bad glob or name just as the real one would, and before any wait for a server.
        try (PubSub trial = PubSub.create()) {
            Misuse.ifRefused(() -> subscriptionOn(trial).inbox());
        }
    }

    private @Nullable MessageId parseAfter() {
        String id = after;
        return id == null ? null : Misuse.ifRefused(() -> MessageId.parse(id));
    }

    private SubscriptionBuilder subscriptionOn(PubSub pubsub) {
        SubscriptionBuilder subscription = pattern ? pubsub.onPattern(topic) : pubsub.on(topic);
        if (name != null) {
            subscription = subscription.name(name);
        }
        return presence ? subscription.withPresence() : subscription;
    }

    /** A poll returns whatever has arrived, so a lone message shows at once and a flood takes few writes. */
    private void print(Inbox inbox) {
        long left = count;
        while (left > 0) {
            for (Event event :
                    inbox.poll((int) Math.min(left, EVENTS_PER_WRITE), POLL).all()) {
                if (event instanceof Event.Received received) {
                    Message message = received.message();
                    console.line(json ? Json.of(message) : message.bytes());
                    left--;
                } else {
                    printNotice(event);
                }
            }
            console.flush();
        }
    }

    private void printNotice(Event event) {
        if (event instanceof Event.Joined joined) {
            printMember("join", joined.member());
        } else if (event instanceof Event.Parted parted) {
            printMember("part", parted.member());
        } else if (event instanceof Event.Updated updated && json) {
            printMember("update", updated.member());
        } else if (event instanceof Event.Missed missed) {
            console.flush();
            console.note("gap: " + missed.gap());
        }
    }

    private void printMember(String change, Member member) {
        if (json) {
            console.line(Json.of(change, member));
        } else {
            console.line(change + " " + Text.visible(member.name()));
        }
    }
}
