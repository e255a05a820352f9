/**
 * What a backend implements. Start at {@link dev.pubsub.spi.Adapter}.
 *
 * <p>An adapter only moves and stores data. It never retries, reconnects, resubscribes or filters repeats: any fault
 * ends its link, and core opens another. Unless it says so, no method here may block, and core sets every deadline.
 */
@NullMarked
package dev.pubsub.spi;

import org.jspecify.annotations.NullMarked;
