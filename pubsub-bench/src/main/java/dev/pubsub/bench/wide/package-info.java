/** Scale, and the features beside plain broadcasting. */
@NullMarked
package dev.pubsub.bench.wide;

import org.jspecify.annotations.NullMarked;
