/** Alternating rounds, meters and the report. */
@NullMarked
package dev.pubsub.bench.harness;

import org.jspecify.annotations.NullMarked;
