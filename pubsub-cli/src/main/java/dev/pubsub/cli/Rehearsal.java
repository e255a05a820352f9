package dev.pubsub.cli;

import dev.pubsub.Message;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;

/**
 * Loads the classes that real runs need, for the archive with which the launcher starts the JVM quickly. It has no
 * server, so it lets both drivers connect to a socket of its own that never answers.
 */
final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] args) throws IOException {
        Console console = new Console(List.of());
        Main.run(console, "demo");
        Main.run(console, "sub", "--help");
        Json.of(Message.of("topic", "data"));
        try (ServerSocket silent = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            String place = "://" + silent.getInetAddress().getHostAddress() + ":" + silent.getLocalPort();
            Main.run(console, "clients", "--timeout=2s", "--route=a=redis" + place, "--url=mongodb" + place + "/app");
        }
        Runtime.getRuntime().halt(0);
    }
}
