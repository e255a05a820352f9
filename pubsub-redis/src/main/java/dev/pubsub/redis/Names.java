package dev.pubsub.redis;

import io.lettuce.core.cluster.SlotHash;
import java.util.Arrays;
import java.util.List;

/** The keys and channels of one partition. All of this is part of the stored format. */
final class Names {
    /** Divides evenly among 2, 3, 4 and 6 shards. */
    static final int CLUSTER_PARTITIONS = 12;

    /** Hash tags whose slots lie in the middle of each twelfth of the slots. */
    private static final List<String> CLUSTER_TAGS = List.of(
            "bus107", "bus23", "bus220", "bus13", "bus210", "bus221", "bus10", "bus526", "bus43", "bus270", "bus73",
            "bus157");

    private final String namespace;
    private final boolean cluster;
    private final int partition;
    private final String keyPrefix;
    private final byte[] channelPrefix;

    /** Channels carry the database's number because pub/sub, unlike keys, ignores it. */
    Names(String namespace, int database, boolean cluster, int partition) {
        this.namespace = namespace;
        this.cluster = cluster;
        this.partition = partition;
        keyPrefix = namespace + ":{" + (cluster ? CLUSTER_TAGS.get(partition) : "bus") + "}:";
        channelPrefix = Request.bytes(keyPrefix + database + ":");
    }

    /** The multiplication spreads topics that differ only in their last characters. */
    static int partitionOf(String topic, int partitions) {
        return (int) ((Integer.toUnsignedLong(topic.hashCode() * 0x9E3779B9) * partitions) >>> 32);
    }

    /** A Redis pattern for all that starts with these bytes. */
    static byte[] startingWith(byte[] prefix) {
        return Request.bytes(Request.text(prefix).replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*");
    }

    boolean isCluster() {
        return cluster;
    }

    int partition() {
        return partition;
    }

    int slot() {
        return SlotHash.getSlot(Request.bytes(keyPrefix));
    }

    byte[] key(String name) {
        return Request.bytes(keyPrefix + name);
    }

    /** The stream, and the hash that describes it. */
    List<byte[]> logKeys() {
        return List.of(key("log"), key("state"));
    }

    byte[] channel(String topic) {
        byte[] name = Request.bytes(topic);
        byte[] channel = Arrays.copyOf(channelPrefix, channelPrefix.length + name.length);
        System.arraycopy(name, 0, channel, channelPrefix.length, name.length);
        return channel;
    }

    /** Carries every topic of a Cluster's partition, since sharded pub/sub has no patterns. No topic is empty. */
    byte[] wideChannel() {
        return channel("");
    }

    /** The pattern that an ACL for the whole namespace grants. */
    byte[] namespacePattern() {
        return Request.bytes(namespace + ":*");
    }

    boolean owns(byte[] channel) {
        int length = channelPrefix.length;
        return channel.length >= length && Arrays.equals(channel, 0, length, channelPrefix, 0, length);
    }
}
