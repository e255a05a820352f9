/** The MongoDB adapter. Start at {@link dev.pubsub.mongo.MongoAdapter}. */
@NullMarked
package dev.pubsub.mongo;

import org.jspecify.annotations.NullMarked;
