package dev.pubsub.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Subscribes a {@code void} method of a singleton bean while the application runs.
 *
 * <p>The method takes a {@link dev.pubsub.Message}, a payload, or both. A payload is a {@code String}, a
 * {@code byte[]}, a read-only {@code ByteBuffer}, or any other type, which is read from JSON by the application's
 * mapper. Calls go through the bean's proxy, so advice such as {@code @Transactional} applies.
 *
 * <p>Where messages may be missing, a {@link dev.pubsub.Gap} is published as an application event, on the listener's
 * thread and before its next message.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface PubSubListener {

    /**
     * Topics or globs, which may hold <code>${...}</code> placeholders. Each is a subscription of its own, so calls for
     * different ones may overlap.
     */
    String[] value();

    /**
     * The name of an event sent by a {@code JsonChannel}: the payload is then its data, and other events are ignored.
     * By default the payload is the whole message.
     */
    String event() default "";
}
