package dev.pubsub.redis;

import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Slice;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Hands over each plain message once. Redis sends a copy for every subscription that matches, and copies cannot be told
 * from a message that was published twice. So one subscription speaks for each channel: the channel's own, or else the
 * pattern with the longest prefix.
 *
 * <p>Only the connection's I/O thread calls it. The sets follow the server's confirmations, which come in order with
 * the messages.
 */
final class PlainPushes extends RedisPubSubAdapter<byte[], ByteBuffer> {
    private final Receiver receiver;
    private final Set<String> topics = new HashSet<>();
    private final NavigableSet<String> prefixes = new TreeSet<>();

    PlainPushes(Receiver receiver) {
        this.receiver = receiver;
    }

    @Override
    public void message(byte[] channel, ByteBuffer message) {
        deliver(Request.text(channel), message);
    }

    @Override
    public void message(byte[] pattern, byte[] channel, ByteBuffer message) {
        String topic = Request.text(channel);
        if (topic.isEmpty() || !Arrays.equals(Request.bytes(topic), channel)) {
            receiver.skipped("the name of a Redis channel is empty or not UTF-8");
        } else if (!topics.contains(topic) && prefix(pattern).equals(longestPrefixOf(topic))) {
            deliver(topic, message);
        }
    }

    @Override
    public void subscribed(byte[] channel, long count) {
        topics.add(Request.text(channel));
    }

    @Override
    public void unsubscribed(byte[] channel, long count) {
        topics.remove(Request.text(channel));
    }

    @Override
    public void psubscribed(byte[] pattern, long count) {
        prefixes.add(prefix(pattern));
    }

    @Override
    public void punsubscribed(byte[] pattern, long count) {
        prefixes.remove(prefix(pattern));
    }

    private void deliver(String topic, ByteBuffer message) {
        receiver.receive(new Slice("", 0, 0, topic, Slice.Kind.MESSAGES, List.of(Request.copy(message))), null);
    }

    /** Any prefix of the text sorts at or before its floor, so it is within what those two have in common. */
    private String longestPrefixOf(String topic) {
        String text = topic;
        for (String floor = prefixes.floor(text); floor != null; floor = prefixes.floor(text)) {
            if (text.startsWith(floor)) {
                return floor;
            }
            text = text.substring(0, Arrays.mismatch(text.toCharArray(), floor.toCharArray()));
        }
        return "";
    }

    /** Undoes {@link Names#startingWith}. */
    private static String prefix(byte[] pattern) {
        String escaped = Request.text(Arrays.copyOf(pattern, pattern.length - 1));
        return escaped.indexOf('\\') < 0 ? escaped : escaped.replaceAll("\\\\(.)", "$1");
    }
}
