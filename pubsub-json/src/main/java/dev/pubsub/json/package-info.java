/** Named, typed JSON events. Start at {@link dev.pubsub.json.JsonChannel}. */
@NullMarked
package dev.pubsub.json;

import org.jspecify.annotations.NullMarked;
