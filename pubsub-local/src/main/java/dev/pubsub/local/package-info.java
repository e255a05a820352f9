/** A cluster in one JVM, for tests and demonstrations. Start at {@link dev.pubsub.local.LocalNetwork}. */
@NullMarked
package dev.pubsub.local;

import org.jspecify.annotations.NullMarked;
