/** Small programs that the docs quote and the build runs. */
@NullMarked
package dev.pubsub.examples;

import org.jspecify.annotations.NullMarked;
