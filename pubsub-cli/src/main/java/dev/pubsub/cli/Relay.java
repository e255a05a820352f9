package dev.pubsub.cli;

import dev.pubsub.live.ChangeRelay;
import dev.pubsub.live.LiveDatabase;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.bson.Document;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "relay",
        header = "Announce any program's MongoDB writes to live queries.",
        description = "%nFollows the change stream of a replica set. It keeps its place in the collection"
                + " pubsub_relays, and goes on from there when started again. Ends on Ctrl-C.%n",
        abbreviateSynopsis = true,
        sortOptions = false,
        footer = {"%nExample:", "  pubsub relay --mongo mongodb://localhost/app --url redis://localhost"})
final class Relay implements Runnable {
    private final Console console;

    @Parameters(paramLabel = "COLLECTION", description = "The collections to follow. Default: all.")
    List<String> collections = new ArrayList<>();

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "What its place is kept under. Default: the names of its collections.")
    @Nullable
    String name;

    @Option(
            names = "--namespace-from",
            paramLabel = "COLLECTION=FIELD",
            description = "Announce a document in the namespace that this top-level field holds. Repeats.")
    Map<String, String> namespaceFields = new LinkedHashMap<>();

    @Mixin
    DatabaseOptions database = new DatabaseOptions();

    Relay(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        database.serve("relay", console, new CompletableFuture<>(), this::start);
    }

    private void start(LiveDatabase live) {
        namespaceFields.forEach((collection, field) ->
                live.collection(collection, config -> config.namespaceFrom(document -> text(document, field))));
        ChangeRelay.Builder relay = ChangeRelay.builder(live).collections(collections.toArray(String[]::new));
        if (name != null) {
            relay.name(name);
        } else if (!collections.isEmpty()) {
            // Relays of different collections must not move each other's place.
            relay.name(String.join(",", new TreeSet<>(collections)));
        }
        relay.start();
    }

    private static @Nullable String text(Document document, String field) {
        Object value = document.get(field);
        return value == null ? null : value.toString();
    }
}
