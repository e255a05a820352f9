/** The bus. Start at {@link dev.pubsub.PubSub}. */
@NullMarked
package dev.pubsub;

import org.jspecify.annotations.NullMarked;
