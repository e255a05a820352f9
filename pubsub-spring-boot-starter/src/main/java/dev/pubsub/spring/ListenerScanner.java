package dev.pubsub.spring;

import dev.pubsub.Dispatcher;
import dev.pubsub.PubSubException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;

/** Finds the {@link PubSubListener} methods. It goes by the beans' types, so lazy beans are found too. */
final class ListenerScanner {

    /** What one subscription needs. The name is the method's, for errors. */
    record Listener(String name, String glob, Dispatcher dispatcher) {}

    private final ConfigurableApplicationContext context;
    private final ConfigurableListableBeanFactory beans;
    private final Dispatchers dispatchers;

    ListenerScanner(ConfigurableApplicationContext context) {
        this.context = context;
        beans = context.getBeanFactory();
        dispatchers = new Dispatchers(context);
    }

    List<Listener> scan() {
        List<Listener> found = new ArrayList<>();
        for (String beanName : beans.getBeanNamesForType(Object.class)) {
            Class<?> type = ScopedProxyUtils.isScopedTarget(beanName) ? null : targetClass(beanName);
            if (type != null) {
                annotatedMethods(type).forEach((method, mark) -> found.addAll(listeners(beanName, type, method, mark)));
            }
        }
        return found;
    }

    static PubSubException unusable(String name, Throwable why) {
        return new PubSubException("Cannot use @PubSubListener on " + name + ": " + why.getMessage(), why);
    }

    private @Nullable Class<?> targetClass(String beanName) {
        Object made = beans.getSingleton(beanName);
        if (made == null || !AopUtils.isAopProxy(made)) {
            return AutoProxyUtils.determineTargetClass(beans, beanName);
        }
        return AopProxyUtils.ultimateTargetClass(made);
    }

    private static Map<Method, PubSubListener> annotatedMethods(Class<?> type) {
        // The framework's own classes have no listeners, and may name optional classes that are absent.
        if (type.getName().startsWith("org.springframework.")) {
            return Map.of();
        }
        MethodIntrospector.MetadataLookup<PubSubListener> lookup =
                method -> AnnotatedElementUtils.findMergedAnnotation(method, PubSubListener.class);
        try {
            return MethodIntrospector.selectMethods(type, lookup);
        } catch (IllegalStateException e) {
            // Another library's bean whose methods name absent classes: it must not stop the application.
            LoggerFactory.getLogger(ListenerScanner.class).debug("Cannot look for listeners in {}", type, e);
            return Map.of();
        }
    }

    private List<Listener> listeners(String beanName, Class<?> type, Method method, PubSubListener mark) {
        String name = ClassUtils.getUserClass(type).getSimpleName() + "." + method.getName();
        try {
            ListenerMethod.require(beans.isSingleton(beanName), "its bean must be a singleton");
            ListenerMethod.require(mark.value().length > 0, "it names no topic");
            Dispatcher dispatcher =
                    dispatchers.of(new ListenerMethod(beans.getBean(beanName), type, method), resolve(mark.event()));
            return Stream.of(mark.value())
                    .map(this::resolve)
                    .distinct()
                    .map(glob -> new Listener(name, glob, dispatcher))
                    .toList();
        } catch (IllegalArgumentException e) {
            throw unusable(name, e);
        }
    }

    /** Strict, because an unresolved placeholder would be a valid topic that nobody sends to. */
    private String resolve(String text) {
        return context.getEnvironment().resolveRequiredPlaceholders(text);
    }
}
