/**
 * MongoDB's matching, sorting, projection and update rules, applied in memory. Where the server's answer depends on
 * its version or on the query plan, these classes say that they are not sure, and the caller asks the server.
 *
 * <p>Strings compare by code point, so nothing here applies under a collation. No class changes its input, a result
 * may share values with that input, and every compiled object is safe to use from many threads.
 */
@NullMarked
package dev.pubsub.live.bson;

import org.jspecify.annotations.NullMarked;
