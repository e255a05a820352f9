/** Live collections, against a plainly written baseline, change streams and the bare driver. */
@NullMarked
package dev.pubsub.bench.live;

import org.jspecify.annotations.NullMarked;
