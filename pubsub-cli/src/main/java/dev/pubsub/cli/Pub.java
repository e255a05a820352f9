package dev.pubsub.cli;

import dev.pubsub.PubSub;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "pub",
        header = "Send one message, or one for each line of stdin.",
        description = "%nExits with 0 once the server has them all. A line ends at LF, CRLF or CR.%n",
        abbreviateSynopsis = true,
        sortOptions = false,
        footer = {
            "%nExamples:",
            "  pubsub pub news 'hello there' --url redis://localhost",
            "  tail -f app.log | pubsub pub logs --url mongodb://localhost/app",
            "  pubsub pub --url redis://localhost -- flags --starts-with-a-dash"
        })
final class Pub implements Runnable {
    private final Console console;

    @Parameters(index = "0", paramLabel = "TOPIC", description = "Any text, up to 1,024 bytes.")
    String topic = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "MESSAGE", description = "Without it, stdin is read.")
    @Nullable
    String message;

    @Mixin
    BusOptions bus = new BusOptions();

    Pub(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        try (Node node = Node.connect("pub", bus, bus.routesFor(topic), console)) {
            PubSub pubsub = node.pubsub();
            if (message == null) {
                new LinePump(System.in, pubsub, topic, console).run();
            } else {
                pubsub.broadcast(topic, message);
                pubsub.flush();
            }
        }
    }
}
