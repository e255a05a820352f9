package dev.pubsub.bench.inprocess;

import com.google.common.eventbus.AllowConcurrentEvents;
import com.google.common.eventbus.AsyncEventBus;
import com.google.common.eventbus.EventBus;
import com.google.common.eventbus.Subscribe;
import com.lmax.disruptor.BlockingWaitStrategy;
import com.lmax.disruptor.RingBuffer;
import com.lmax.disruptor.dsl.Disruptor;
import com.lmax.disruptor.dsl.ProducerType;
import com.lmax.disruptor.util.DaemonThreadFactory;
import dev.pubsub.PubSub;
import dev.pubsub.SubscriptionBuilder;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.MessageCodec;
import io.vertx.core.eventbus.MessageConsumerOptions;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.SubmissionPublisher;
import java.util.function.Consumer;
import net.engio.mbassy.bus.MBassador;

/**
 * An in-process bus with its subscribers in place. Peers pass on one ready-made event by reference; ours copies the
 * payload, as it always does.
 *
 * @param publish sends the event to every subscriber
 * @param endBurst follows the last event before a wait for all of them
 * @param close stops its threads
 */
record Bus(Consumer<Event> publish, Runnable endBurst, Runnable close) {
    /** The most messages outstanding: our default queue limit, and the size of every peer's buffer. */
    static final int BURST = 65_536;

    static final String INLINE = "pubsub inline";
    static final String QUEUED = "pubsub queued";
    private static final String TOPIC = "user:123";

    Bus(Consumer<Event> publish, Runnable close) {
        this(publish, () -> {}, close);
    }

    static Bus open(String name, List<Counter> counters) {
        return switch (name) {
            case INLINE -> ours(counters, true);
            case QUEUED -> ours(counters, false);
            case "greenrobot EventBus" -> greenrobot(counters);
            case "MBassador" -> mbassador(counters);
            case "Guava EventBus" -> guava(new EventBus(), counters, () -> {});
            case "Guava AsyncEventBus" -> guavaAsync(counters);
            case "SubmissionPublisher" -> submissionPublisher(counters);
            case "Disruptor" -> disruptor(counters);
            case "Vert.x" -> vertx(counters);
            default -> throw new IllegalArgumentException(name);
        };
    }

    private static Bus ours(List<Counter> counters, boolean inline) {
        PubSub pubsub = PubSub.create();
        for (Counter counter : counters) {
            SubscriptionBuilder subscription = pubsub.on(TOPIC);
            (inline ? subscription.inline() : subscription).subscribe(counter::count);
        }
        return new Bus(event -> pubsub.broadcast(TOPIC, event.payload), pubsub::close);
    }

    private static Bus greenrobot(List<Counter> counters) {
        var bus = org.greenrobot.eventbus.EventBus.builder()
                .eventInheritance(false)
                .build();
        counters.forEach(bus::register);
        return new Bus(bus::post, () -> {});
    }

    private static Bus mbassador(List<Counter> counters) {
        MBassador<Event> bus = new MBassador<>(error -> System.err.println(error));
        counters.forEach(bus::subscribe);
        return new Bus(bus::publish, bus::shutdown);
    }

    private static Bus guava(EventBus bus, List<Counter> counters, Runnable close) {
        counters.forEach(counter -> bus.register(new Object() {
            @Subscribe
            @AllowConcurrentEvents
            @SuppressWarnings({"UnusedMethod", "EffectivelyPrivate"}) // Guava finds it by its annotation.
            public void on(Event event) {
                counter.count(event);
            }
        }));
        return new Bus(bus::post, close);
    }

    /** One thread, as more would lose the order. */
    private static Bus guavaAsync(List<Counter> counters) {
        ExecutorService thread = Executors.newSingleThreadExecutor();
        return guava(new AsyncEventBus(thread), counters, thread::shutdown);
    }

    /** A pool of its own: on two cores its default is a new thread for each task. */
    private static Bus submissionPublisher(List<Counter> counters) {
        ForkJoinPool pool = new ForkJoinPool();
        SubmissionPublisher<Event> publisher = new SubmissionPublisher<>(pool, BURST);
        List<FlowCounter> subscribers = counters.stream().map(FlowCounter::new).toList();
        subscribers.forEach(publisher::subscribe);
        return new Bus(publisher::submit, () -> subscribers.forEach(FlowCounter::wake), () -> {
            publisher.close();
            pool.shutdown();
        });
    }

    /** Open to many producers and idle without spinning, as the others are. */
    private static Bus disruptor(List<Counter> counters) {
        Disruptor<Event[]> disruptor = new Disruptor<>(
                () -> new Event[1],
                BURST,
                DaemonThreadFactory.INSTANCE,
                ProducerType.MULTI,
                new BlockingWaitStrategy());
        counters.forEach(counter -> disruptor.handleEventsWith((slot, sequence, last) -> counter.count(slot[0])));
        RingBuffer<Event[]> ring = disruptor.start();
        return new Bus(event -> ring.publishEvent((slot, sequence, it) -> slot[0] = it, event), disruptor::halt);
    }

    private static Bus vertx(List<Counter> counters) {
        Vertx vertx = Vertx.vertx();
        var bus = vertx.eventBus().registerDefaultCodec(Event.class, new ByReference());
        for (Counter counter : counters) {
            var options = new MessageConsumerOptions()
                    .setAddress(TOPIC)
                    .setLocalOnly(true)
                    .setMaxBufferedMessages(BURST);
            bus.<Event>consumer(options, message -> counter.count(message.body()));
        }
        DeliveryOptions local = new DeliveryOptions().setLocalOnly(true);
        return new Bus(
                event -> bus.publish(TOPIC, event, local), () -> vertx.close().await());
    }

    private static final class ByReference implements MessageCodec<Event, Event> {
        @Override
        public void encodeToWire(Buffer buffer, Event event) {
            buffer.appendBytes(event.payload);
        }

        @Override
        public Event decodeFromWire(int position, Buffer buffer) {
            return new Event(buffer.getBytes(position, buffer.length()));
        }

        @Override
        public Event transform(Event event) {
            return event;
        }

        @Override
        public String name() {
            return "by-reference";
        }

        @Override
        public byte systemCodecID() {
            return -1;
        }
    }
}
