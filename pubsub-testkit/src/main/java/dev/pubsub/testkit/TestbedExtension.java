package dev.pubsub.testkit;

import static dev.pubsub.spi.Adapter.Capability.LOG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.spi.Adapter.Capability;
import java.lang.reflect.Method;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** Gives each test of the contract a {@link Testbed}, closes it, and applies {@link Needs}. */
final class TestbedExtension implements ParameterResolver, InvocationInterceptor {

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Testbed.class;
    }

    @Override
    public Testbed resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return new Testbed((AdapterContract) context.getRequiredTestInstance());
    }

    @Override
    public void interceptTestMethod(
            Invocation<@Nullable Void> test, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws Throwable {
        if (call.getArguments().isEmpty() || !(call.getArguments().get(0) instanceof Testbed bed)) {
            test.proceed();
            return;
        }
        try (bed) {
            Needs needs = needs(call.getExecutable());
            if (needs == null || bed.has(needs.value())) {
                test.proceed();
            } else {
                test.skip();
                assertRefused(bed.node().bus(), needs.value());
            }
        }
    }

    private static @Nullable Needs needs(Method test) {
        Needs own = test.getAnnotation(Needs.class);
        return own != null ? own : test.getDeclaringClass().getAnnotation(Needs.class);
    }

    private static void assertRefused(PubSub bus, Capability missing) {
        List<ThrowingCallable> requests = missing == LOG
                ? List.of(
                        () -> bus.on("t").fromStart().inbox(),
                        () -> bus.on("t").fromNow().inbox())
                : List.of(
                        () -> bus.on("t").name("ada").inbox(),
                        () -> bus.on("t").withPresence().inbox(),
                        () -> bus.members("t"),
                        bus::clients);
        for (ThrowingCallable request : requests) {
            assertThatThrownBy(request)
                    .isInstanceOf(PubSubException.class)
                    .message()
                    .containsIgnoringCase(missing.name());
        }
        assertThat(bus.stats().subscriptions()).isZero();
    }
}
