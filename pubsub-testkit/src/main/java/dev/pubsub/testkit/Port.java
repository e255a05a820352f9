package dev.pubsub.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A loopback TCP port that stays ours while its server is down. It lies below the range that the system gives to
 * outgoing connections, and the UDP port of the same number is held as a lock against fixtures in other JVMs.
 */
final class Port implements AutoCloseable {
    static final String HOST = "127.0.0.1";
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final DatagramSocket lock;
    private final int number;

    private Port(DatagramSocket lock) {
        this.lock = lock;
        this.number = lock.getLocalPort();
    }

    static Port reserve() {
        for (int attempt = 1; ; attempt++) {
            int number = ThreadLocalRandom.current().nextInt(10_000, 27_000);
            try {
                return reserve(new InetSocketAddress(LOOPBACK, number));
            } catch (IOException taken) {
                if (attempt == 100) {
                    throw new UncheckedIOException("Cannot find a free loopback port", taken);
                }
            }
        }
    }

    private static Port reserve(InetSocketAddress address) throws IOException {
        DatagramSocket lock = new DatagramSocket(address);
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(address);
            return new Port(lock);
        } catch (IOException e) {
            lock.close();
            throw e;
        }
    }

    int number() {
        return number;
    }

    @Override
    public void close() {
        lock.close();
    }
}
