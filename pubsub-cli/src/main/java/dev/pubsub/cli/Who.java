package dev.pubsub.cli;

import dev.pubsub.Member;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "who",
        header = "List the members of a topic.",
        description = "%nA member is a subscription with a name, as from 'sub --name'. Oldest first.%n",
        abbreviateSynopsis = true,
        sortOptions = false,
        footer = {"%nExample:", "  pubsub who room:7 --url redis://localhost"})
final class Who implements Runnable {
    private final Console console;

    @Parameters(paramLabel = "TOPIC", description = "One topic, not a glob.")
    String topic = "";

    @Option(names = "--json", description = "Print an object a line.")
    boolean json;

    @Mixin
    BusOptions bus = new BusOptions();

    Who(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        List<Member> members;
        try (Node node = Node.connect("who", bus, bus.routesFor(topic), console)) {
            members = node.pubsub().members(topic);
        }
        if (json) {
            members.forEach(member -> console.line(Json.of(member)));
        } else if (members.isEmpty()) {
            console.note("no members");
        } else {
            Table table = new Table("NAME", "NODE", "SINCE", "METADATA");
            for (Member member : members) {
                table.add(member.name(), member.nodeId(), Table.cell(member.since()), Table.cell(member.metadata()));
            }
            table.print(console);
        }
    }
}
