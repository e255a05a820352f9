package dev.pubsub.cli;

import dev.pubsub.Client;
import dev.pubsub.PubSub;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "clients",
        header = "List the live nodes of a bus.",
        description = "%nOldest first, and without this command's own node. Another running command shows as"
                + " program=pubsub sub, say.%n",
        abbreviateSynopsis = true,
        sortOptions = false,
        footer = {"%nExample:", "  pubsub clients --url 'redis://localhost?namespace=shop'"})
final class Clients implements Runnable {
    private final Console console;

    @Option(names = "--json", description = "Print an object a line.")
    boolean json;

    @Mixin
    BusOptions bus = new BusOptions();

    Clients(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        List<Client> clients;
        try (Node node = Node.connect("clients", bus, bus.routes(), console)) {
            PubSub pubsub = node.pubsub();
            clients = pubsub.clients().stream()
                    .filter(client -> !client.nodeId().equals(pubsub.nodeId()))
                    .toList();
        }
        if (json) {
            clients.forEach(client -> console.line(Json.of(client)));
        } else if (clients.isEmpty()) {
            console.note("no clients");
        } else {
            Table table = new Table("NODE", "SINCE", "LAST SEEN", "METADATA");
            for (Client client : clients) {
                table.add(
                        client.nodeId(),
                        Table.cell(client.since()),
                        Table.cell(client.lastSeen()),
                        Table.cell(client.metadata()));
            }
            table.print(console);
        }
    }
}
