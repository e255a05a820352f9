/** Cases against other clients of real Redis and MongoDB servers. */
@NullMarked
package dev.pubsub.bench.network;

import org.jspecify.annotations.NullMarked;
