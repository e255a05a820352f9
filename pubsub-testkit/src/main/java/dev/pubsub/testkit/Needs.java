package dev.pubsub.testkit;

import dev.pubsub.spi.Adapter.Capability;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks tests of a log or a registry. On an adapter without it, they check that asking for it is clearly refused. */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@interface Needs {
    Capability value();
}
