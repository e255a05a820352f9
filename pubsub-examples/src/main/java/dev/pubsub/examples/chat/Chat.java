package dev.pubsub.examples.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.local.LocalNetwork;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Supplier;

/** Runs two chat nodes on loopback, and stops or starts one when its number is typed. */
public final class Chat {
    private static final String USAGE = "Usage: scripts/chat [--url URI] [--port FIRST]";
    private static final int DEFAULT_PORT = 8081;
    private static final int MAX_PORT = 65_534;

    private Chat() {}

    /** Takes {@code --url URI}, without which the bus is embedded, and {@code --port FIRST}. */
    public static void main(String[] args) throws IOException {
        LocalNetwork network = LocalNetwork.create();
        Supplier<PubSub> bus =
                () -> PubSub.builder().route("*", network.adapter()).build();
        int port = DEFAULT_PORT;
        for (int i = 0; i < args.length; i += 2) {
            String value = i + 1 < args.length ? args[i + 1] : "";
            if (args[i].equals("--url") && !value.isEmpty()) {
                bus = () -> PubSub.builder().route("*", value).build();
            } else if (args[i].equals("--port") && value.matches("\\d{1,5}") && Integer.parseInt(value) <= MAX_PORT) {
                port = Integer.parseInt(value);
            } else {
                System.err.println(USAGE);
                System.exit(args[i].equals("--help") ? 0 : 2);
            }
        }
        try {
            run(List.of(new ChatNode("node 1", port, bus), new ChatNode("node 2", port == 0 ? 0 : port + 1, bus)));
        } catch (PubSubException | UncheckedIOException e) {
            System.err.println("chat: " + e.getMessage());
            System.exit(1);
        }
    }

    private static void run(List<ChatNode> nodes) throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> nodes.forEach(ChatNode::stop)));
        nodes.forEach(Chat::toggle);
        System.out.println("Type 1 or 2 and Enter to stop or start that node. Ctrl-C ends both.");
        BufferedReader keys = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = keys.readLine(); line != null; line = keys.readLine()) {
            if (line.strip().matches("[12]")) {
                toggle(nodes.get(Integer.parseInt(line.strip()) - 1));
            }
        }
    }

    private static void toggle(ChatNode node) {
        if (node.isRunning()) {
            node.stop();
            System.out.println(node.name() + " is stopped");
        } else {
            node.start();
            System.out.println(node.name() + " is at " + node.address());
        }
    }
}
