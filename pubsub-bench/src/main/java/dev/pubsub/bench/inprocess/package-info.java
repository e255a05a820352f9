/** JMH cases against other in-process buses. */
@NullMarked
package dev.pubsub.bench.inprocess;

import org.jspecify.annotations.NullMarked;
