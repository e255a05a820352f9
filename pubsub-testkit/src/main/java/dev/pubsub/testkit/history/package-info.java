/**
 * A seeded random workload that checks all that its subscribers see against the delivery rules. Start at
 * {@link dev.pubsub.testkit.history.Workload}.
 */
@NullMarked
package dev.pubsub.testkit.history;

import org.jspecify.annotations.NullMarked;
