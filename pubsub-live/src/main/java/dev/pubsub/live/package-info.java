/** MongoDB queries that stay current. Start at {@code LiveDatabase}. */
@NullMarked
package dev.pubsub.live;

import org.jspecify.annotations.NullMarked;
