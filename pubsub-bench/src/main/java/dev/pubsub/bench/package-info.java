/** The benchmark command. */
@NullMarked
package dev.pubsub.bench;

import org.jspecify.annotations.NullMarked;
