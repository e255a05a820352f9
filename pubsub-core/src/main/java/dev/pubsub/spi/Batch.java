package dev.pubsub.spi;

import java.util.List;

/**
 * What a node sends at once, and what becomes one log entry.
 *
 * @param sender opaque ASCII, unique to one adapter of one node for ever
 * @param sequence rises from 1 with each new batch of this sender on this partition
 * @param slices at least one, each with this sender and sequence. Its index is its place in this list, counting any
 *     slices that were left out because a {@link RefusedException} named their topics.
 */
public record Batch(String sender, long sequence, List<Slice> slices) {}
