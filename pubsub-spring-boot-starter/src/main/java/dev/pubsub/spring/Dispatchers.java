package dev.pubsub.spring;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import dev.pubsub.json.EventType;
import dev.pubsub.json.JsonChannel;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.springframework.context.ApplicationContext;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Makes the dispatcher for a listener method: it decodes payloads, and publishes gaps as application events. */
final class Dispatchers {
    private final ApplicationContext context;
    private final Supplier<JsonMapper> mapper;

    Dispatchers(ApplicationContext context) {
        this.context = context;
        mapper = SingletonSupplier.of(
                () -> context.getBeanProvider(JsonMapper.class).getIfUnique(JsonMapper::shared));
    }

    Dispatcher of(ListenerMethod method, String event) {
        Dispatcher messages = event.isEmpty() ? whole(method) : named(method, event);
        return new Dispatcher() {
            @Override
            public void dispatch(Message message) throws Exception {
                messages.dispatch(message);
            }

            @Override
            public void onGap(Gap gap) {
                Dispatcher.super.onGap(gap);
                context.publishEvent(gap);
            }
        };
    }

    private Dispatcher named(ListenerMethod method, String event) {
        ListenerMethod.require(method.payloadType() != Message.class, "it names an event, so it must take its data");
        TypeReference<Object> data = new TypeReference<>() {
            @Override
            public Type getType() {
                return method.payloadType();
            }
        };
        // A channel's dispatcher serves any topic, so the one given here plays no part.
        return JsonChannel.of(context.getBean(PubSub.class), event, mapper.get())
                .dispatcher()
                .on(EventType.of(event, data), method::invoke)
                .build();
    }

    private Dispatcher whole(ListenerMethod method) {
        Type type = method.payloadType();
        if (type == Message.class) {
            return message -> method.invoke(message, message);
        }
        if (type == String.class) {
            return message -> method.invoke(message.text(), message);
        }
        if (type == byte[].class) {
            return message -> method.invoke(message.bytes(), message);
        }
        if (type == ByteBuffer.class) {
            return message -> method.invoke(message.buffer(), message);
        }
        ObjectReader reader = mapper.get().readerFor(mapper.get().constructType(type));
        return message -> method.invoke(reader.readValue(message.bytes()), message);
    }
}
