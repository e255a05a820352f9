package dev.pubsub.cli;

import dev.pubsub.live.LiveCollection;
import dev.pubsub.live.LiveDatabase;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonDocument;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "watch",
        header = "Print the result of a MongoDB query, and then each change to it.",
        description = "%nThe lines are 'added INDEX DOC', 'changed DOC', 'moved FROM TO DOC' and 'removed DOC'. It sees"
                + " the writes that are announced on the bus: those of a LiveCollection, and with 'pubsub relay'"
                + " running, anyone's. Ends on Ctrl-C.%n",
        abbreviateSynopsis = true,
        sortOptions = false,
        footer = {
            "%nExample:",
            "  pubsub watch orders '{status: \"open\"}' --sort '{at: -1}' --limit 20 \\",
            "    --mongo mongodb://localhost/app --url redis://localhost"
        })
final class Watch implements Runnable {
    private final Console console;

    @Parameters(index = "0", paramLabel = "COLLECTION", description = "The collection's name.")
    String collection = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "FILTER", description = "A query in JSON. Default: all.")
    String filter = "{}";

    @Option(names = "--sort", paramLabel = "JSON", description = "The order, such as '{at: -1}'. Default: by _id.")
    String sort = "{}";

    @Option(names = "--limit", paramLabel = "N", description = "Keep only the first N documents.")
    int limit;

    @Option(names = "--projection", paramLabel = "JSON", description = "The fields to show, such as '{name: 1}'.")
    String projection = "{}";

    @Option(names = "--namespace", paramLabel = "NAME", description = "Hear writes made withNamespace(NAME). Repeats.")
    List<String> namespaces = new ArrayList<>();

    @Option(names = "--channel", paramLabel = "NAME", description = "Hear writes made withChannel(NAME). Repeats.")
    List<String> channels = new ArrayList<>();

    @Option(names = "--json", description = "Print an object a line.")
    boolean json;

    @Mixin
    DatabaseOptions database = new DatabaseOptions();

    Watch(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        BsonDocument query = parse("FILTER", filter);
        BsonDocument order = parse("--sort", sort);
        BsonDocument fields = parse("--projection", projection);
        ChangePrinter printer = new ChangePrinter(console, json);
        database.serve(
                "watch",
                console,
                printer.failure(),
                live -> Misuse.ifRefused(() -> view(live)
                                .find(query)
                                .sort(order)
                                .projection(fields)
                                .limit(limit))
                        .observe(printer));
    }

    private LiveCollection view(LiveDatabase live) {
        LiveCollection view = live.collection(collection);
        if (!namespaces.isEmpty()) {
            view = view.withNamespace(namespaces.toArray(String[]::new));
        }
        return channels.isEmpty() ? view : view.withChannel(channels.toArray(String[]::new));
    }

    private static BsonDocument parse(String what, String text) {
        try {
            return BsonDocument.parse(text);
        } catch (RuntimeException e) {
            throw new Misuse(what + " must be a JSON object, such as '{age: 1}': " + e.getMessage());
        }
    }
}
