/** The chat showcase. Start at {@link dev.pubsub.examples.chat.Chat}. */
@NullMarked
package dev.pubsub.examples.chat;

import org.jspecify.annotations.NullMarked;
