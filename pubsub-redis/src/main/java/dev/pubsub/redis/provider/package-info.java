/** The service provider, which has to be public but is no part of the API. */
@NullMarked
package dev.pubsub.redis.provider;

import org.jspecify.annotations.NullMarked;
