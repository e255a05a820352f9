package dev.pubsub.redis;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.TimeUnit;

/** Relays a loopback port, and limits how fast each connection sends to it. */
final class SlowUplink implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

    SlowUplink(int target, int bytesPerSecond) throws IOException {
        spawn(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket server = new Socket(listener.getInetAddress(), target);
                spawn(() -> copy(client, server, bytesPerSecond));
                spawn(() -> copy(server, client, Integer.MAX_VALUE));
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private static void copy(Socket from, Socket to, int bytesPerSecond) throws IOException, InterruptedException {
        try (from;
                to) {
            byte[] buffer = new byte[8192];
            for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
                to.getOutputStream().write(buffer, 0, length);
                TimeUnit.MILLISECONDS.sleep(1000L * length / bytesPerSecond);
            }
        }
    }

    private static void spawn(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException | InterruptedException closed) {
                // That is how every relay ends.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private interface Work {
        void run() throws IOException, InterruptedException;
    }
}
