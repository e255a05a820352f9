/** Pub/sub over Redis or Valkey: standalone, Sentinel or Cluster. Start at {@link dev.pubsub.redis.RedisAdapter}. */
@NullMarked
package dev.pubsub.redis;

import org.jspecify.annotations.NullMarked;
