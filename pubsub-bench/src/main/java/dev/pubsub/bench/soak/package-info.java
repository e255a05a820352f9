/** The history checker on real servers, under real faults. Start at {@link dev.pubsub.bench.soak.Soak}. */
@NullMarked
package dev.pubsub.bench.soak;

import org.jspecify.annotations.NullMarked;
