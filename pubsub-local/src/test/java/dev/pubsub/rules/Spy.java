package dev.pubsub.rules;

import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Host;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Log;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Registry;
import dev.pubsub.spi.Slice;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Stands between core and an adapter: counts calls, bends them on request, and notes where core breaks the SPI. */
final class Spy implements Adapter {
    /** Takes the place of a call, which it may make. */
    interface Bend {
        CompletionStage<?> apply(Supplier<CompletionStage<?>> call);
    }

    final Queue<String> breaches = new ConcurrentLinkedQueue<>();
    final Queue<String> interestCalls = new ConcurrentLinkedQueue<>();

    /** Each batch's sequence, and how many messages each of its slices has. */
    final Queue<String> batches = new ConcurrentLinkedQueue<>();

    final AtomicInteger closes = new AtomicInteger();
    final AtomicInteger openLinks = new AtomicInteger();
    volatile Receiver receiver;
    volatile Host host;
    volatile Batch lastBatch;
    volatile Executor sendingThread = Runnable::run;

    private final Adapter adapter;
    private final Set<Capability> capabilities;
    private final Map<String, AtomicInteger> calls = new ConcurrentHashMap<>();
    private final Map<String, Bend> bends = new ConcurrentHashMap<>();

    Spy(Adapter adapter) {
        this(adapter, adapter.capabilities());
    }

    Spy(Adapter adapter, Set<Capability> capabilities) {
        this.adapter = adapter;
        this.capabilities = capabilities;
    }

    /** How often a method of the adapter, a link, a log or a registry was called. */
    int calls(String method) {
        return counter(method).get();
    }

    void bend(String method, Bend bend) {
        bends.put(method, bend);
    }

    void bendOnce(String method, Bend bend) {
        bend(method, call -> {
            unbend(method);
            return bend.apply(call);
        });
    }

    void unbend(String method) {
        bends.remove(method);
    }

    static Bend failing(Exception error) {
        return call -> CompletableFuture.failedFuture(error);
    }

    @Override
    public CompletionStage<Link> connect(int partition, Receiver receiver) {
        this.receiver = receiver;
        Receiver seen = capabilities.contains(Capability.LOG) ? receiver : withoutPositions(receiver);
        return call("connect", () -> adapter.connect(partition, seen)).thenApply(link -> new Watched((Link) link));
    }

    @Override
    public String server() {
        return adapter.server();
    }

    @Override
    public Set<Capability> capabilities() {
        return capabilities;
    }

    @Override
    public int partitions() {
        return adapter.partitions();
    }

    @Override
    public int partitionOf(String topic) {
        return adapter.partitionOf(topic);
    }

    @Override
    public int maxPayload() {
        return adapter.maxPayload();
    }

    @Override
    public void attach(Host host) {
        check(this.host == null && calls("connect") == 0, "attach came twice or late");
        this.host = host;
        adapter.attach(host);
    }

    @Override
    public void close() {
        check(closes.incrementAndGet() == 1, "the adapter was closed twice");
        adapter.close();
    }

    private AtomicInteger counter(String method) {
        return calls.computeIfAbsent(method, name -> new AtomicInteger());
    }

    private CompletionStage<?> call(String method, Supplier<CompletionStage<?>> call) {
        counter(method).incrementAndGet();
        return bends.getOrDefault(method, Supplier::get).apply(call);
    }

    private void check(boolean holds, String otherwise) {
        if (!holds) {
            breaches.add(otherwise);
        }
    }

    private Receiver withoutPositions(Receiver receiver) {
        UnaryOperator<Slice> strip = capabilities.contains(Capability.PLAIN)
                ? slice -> new Slice("", 0, 0, slice.topic(), slice.kind(), slice.payloads())
                : slice -> slice;
        return proxy(Receiver.class, (self, method, arguments) -> {
            if (method.getName().equals("receive")) {
                receiver.receive(strip.apply((Slice) arguments[0]), null);
            } else if (!method.getName().equals("progress")) {
                return method.invoke(receiver, arguments);
            }
            return null;
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private final class Watched implements Link {
        private final Link link;
        private final Set<String> unanswered = ConcurrentHashMap.newKeySet();
        private final Set<Interest> wanted = ConcurrentHashMap.newKeySet();
        private final AtomicBoolean closed = new AtomicBoolean();

        Watched(Link link) {
            this.link = link;
            openLinks.incrementAndGet();
        }

        @Override
        public CompletionStage<Void> subscribe(Set<Interest> interests) {
            for (Interest interest : interests) {
                check(wanted.add(interest), "subscribed twice to " + interest);
                interestCalls.add("+" + interest.text());
            }
            return alone("control", "subscribe", () -> link.subscribe(interests));
        }

        @Override
        public CompletionStage<Void> unsubscribe(Set<Interest> interests) {
            for (Interest interest : interests) {
                check(wanted.remove(interest), "unsubscribed from " + interest + ", which was not added");
                interestCalls.add("-" + interest.text());
            }
            return alone("control", "unsubscribe", () -> link.unsubscribe(interests));
        }

        @Override
        public Executor sendingThread() {
            return sendingThread;
        }

        @Override
        public CompletionStage<Void> broadcast(Batch batch) {
            List<Integer> sizes = batch.slices().stream()
                    .map(slice -> slice.payloads().size())
                    .toList();
            long bytes = batch.slices().stream()
                    .mapToLong(slice -> slice.encode().length)
                    .sum();
            check(sizes.equals(List.of(1)) || bytes <= maxPayload(), "a batch has " + bytes + " bytes");
            check(!sizes.isEmpty(), "a batch is empty");
            lastBatch = batch;
            batches.add(batch.sequence() + ":" + sizes);
            return alone("broadcast", "broadcast", () -> link.broadcast(batch));
        }

        @Override
        public CompletionStage<Void> mark() {
            return alone("control", "mark", link::mark);
        }

        @Override
        public Log log() {
            check(capabilities.contains(Capability.LOG), "asked for a log that was not offered");
            return watched(Log.class, link.log());
        }

        @Override
        public Registry registry() {
            check(capabilities.contains(Capability.REGISTRY), "asked for a registry that was not offered");
            return watched(Registry.class, link.registry());
        }

        @Override
        public void close() {
            check(!closed.getAndSet(true), "a link was closed twice");
            openLinks.decrementAndGet();
            link.close();
        }

        private <T> T watched(Class<T> type, T target) {
            return proxy(
                    type,
                    (self, method, arguments) -> alone(type.getSimpleName(), method.getName(), () -> {
                        try {
                            return (CompletionStage<?>) method.invoke(target, arguments);
                        } catch (ReflectiveOperationException e) {
                            throw new LinkageError(method + " threw", e);
                        }
                    }));
        }

        @SuppressWarnings("unchecked") // A bend answers with what the call would have.
        private <T> CompletionStage<T> alone(String kind, String method, Supplier<CompletionStage<?>> call) {
            check(unanswered.add(kind) || closed.get(), method + " was called while a " + kind + " call was open");
            return (CompletionStage<T>) call(method, call).whenComplete((result, error) -> unanswered.remove(kind));
        }
    }
}
