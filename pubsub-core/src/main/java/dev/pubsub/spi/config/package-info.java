/** Parsing and checking of the settings that adapters have in common. */
@NullMarked
package dev.pubsub.spi.config;

import org.jspecify.annotations.NullMarked;
