/**
 * The contract that every adapter passes, and fixtures that run real servers on loopback.
 *
 * <p>The fixtures start programs from the PATH and need a POSIX system. Their processes end with this JVM at the latest.
 */
@NullMarked
package dev.pubsub.testkit;

import org.jspecify.annotations.NullMarked;
