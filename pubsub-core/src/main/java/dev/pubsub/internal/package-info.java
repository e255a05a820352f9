/** Data structures and thread machinery that know nothing of the bus. Not exported. */
@NullMarked
package dev.pubsub.internal;

import org.jspecify.annotations.NullMarked;
