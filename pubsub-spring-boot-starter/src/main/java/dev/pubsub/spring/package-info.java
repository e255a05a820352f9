/** Spring Boot support. Inject a {@link dev.pubsub.PubSub}, and mark methods {@link dev.pubsub.spring.PubSubListener}. */
@NullMarked
package dev.pubsub.spring;

import org.jspecify.annotations.NullMarked;
