/** Not API: public only for {@link java.util.ServiceLoader}. */
@NullMarked
package dev.pubsub.mongo.provider;

import org.jspecify.annotations.NullMarked;
