package dev.pubsub.spring;

import dev.pubsub.Message;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.GenericTypeResolver;
import org.springframework.util.ReflectionUtils;

/** A listener method, checked and bound to its bean once, so that a call costs no reflection and no array. */
final class ListenerMethod {
    private static final MethodType SHAPE = MethodType.methodType(void.class, Object.class, Message.class);

    private final MethodHandle handle;
    private final Type payloadType;

    /** @throws IllegalArgumentException with the reason, if the method cannot be a listener */
    ListenerMethod(Object bean, Class<?> targetClass, Method method) {
        List<Class<?>> parameters = List.of(method.getParameterTypes());
        require(!Modifier.isStatic(method.getModifiers()), "it must not be static");
        require(method.getReturnType() == void.class, "it must return void, since nothing would use its result");
        require(
                parameters.size() == 1 || (parameters.size() == 2 && parameters.contains(Message.class)),
                "it must take a Message, a payload (String, byte[], ByteBuffer or a JSON type), or one of each");
        int payload = parameters.size() == 2 && parameters.get(0) == Message.class ? 1 : 0;
        Class<?> payloadClass = parameters.get(payload);
        require(
                !(payloadClass.isInterface() && payloadClass.getSimpleName().equals("Message")),
                "it takes " + payloadClass.getName() + ", where dev.pubsub.Message is meant");
        payloadType = GenericTypeResolver.resolveType(method.getGenericParameterTypes()[payload], targetClass);

        MethodHandle bound = invocable(bean, targetClass, method).bindTo(bean);
        int[] order = parameters.size() == 1 ? new int[] {0} : new int[] {payload, 1 - payload};
        MethodType loose = MethodType.methodType(void.class, parameters).changeParameterType(payload, Object.class);
        handle = MethodHandles.permuteArguments(bound.asType(loose), SHAPE, order);
    }

    /** The type of the parameter that takes the payload; {@link Message} if that is the only one. */
    Type payloadType() {
        return payloadType;
    }

    void invoke(@Nullable Object payload, Message message) throws Exception {
        try {
            handle.invokeExact(payload, message);
        } catch (Exception | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new UndeclaredThrowableException(e);
        }
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    private static MethodHandle invocable(Object bean, Class<?> targetClass, Method method) {
        // A subclass proxy cannot forward these, so they would run on the proxy's own empty fields.
        require(
                !AopUtils.isCglibProxy(bean) || (method.getModifiers() & (Modifier.PRIVATE | Modifier.FINAL)) == 0,
                "its bean is proxied, so it must be neither private nor final");
        Method onBean = AopUtils.isJdkDynamicProxy(bean) ? inInterface(bean, targetClass, method) : method;
        try {
            ReflectionUtils.makeAccessible(onBean);
            return MethodHandles.lookup().unreflect(onBean).asFixedArity();
        } catch (IllegalAccessException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    private static Method inInterface(Object proxy, Class<?> targetClass, Method method) {
        return Stream.of(proxy.getClass().getInterfaces())
                .flatMap(type -> Stream.of(type.getMethods()))
                .filter(declared ->
                        AopUtils.getMostSpecificMethod(declared, targetClass).equals(method))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "its bean is proxied by its interfaces, so one of them must declare it"));
    }
}
