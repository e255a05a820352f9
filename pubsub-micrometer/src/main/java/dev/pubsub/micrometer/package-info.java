/** Metrics. Start at {@link dev.pubsub.micrometer.PubSubMetrics}. */
@NullMarked
package dev.pubsub.micrometer;

import org.jspecify.annotations.NullMarked;
