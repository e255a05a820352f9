package dev.pubsub.live;

import dev.pubsub.PubSub;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicReference;

/** A real bus, with a way to act on the broadcasting thread just before or after its next broadcast. */
final class HookedBus {
    final PubSub bus;

    private final AtomicReference<Runnable> before = new AtomicReference<>(HookedBus::nothing);
    private final AtomicReference<Runnable> after = new AtomicReference<>(HookedBus::nothing);

    HookedBus(PubSub real) {
        bus = (PubSub) Proxy.newProxyInstance(
                PubSub.class.getClassLoader(), new Class<?>[] {PubSub.class}, (self, method, arguments) -> {
                    boolean broadcast = method.getName().equals("broadcast");
                    Runnable then = broadcast ? after.getAndSet(HookedBus::nothing) : HookedBus::nothing;
                    if (broadcast) {
                        before.getAndSet(HookedBus::nothing).run();
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    } finally {
                        then.run();
                    }
                });
    }

    void beforeNextBroadcast(Runnable action) {
        before.set(action);
    }

    void afterNextBroadcast(Runnable action) {
        after.set(action);
    }

    private static void nothing() {}
}
