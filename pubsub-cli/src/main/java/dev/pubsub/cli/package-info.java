/** The pubsub command, written on the library's public API alone. */
@NullMarked
package dev.pubsub.cli;

import org.jspecify.annotations.NullMarked;
