package dev.pubsub;

import dev.pubsub.internal.Selector;
import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.Registry;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** The {@link PubSub}: it checks each call and hands it to the part that does the work. */
final class Node implements PubSub {
    final Context context;
    final Router router;
    final Audiences audiences;

    private final Identity identity;
    private final Presence localPresence = new LocalPresence();
    private final Drain drain;

    Node(List<Router.Route<Adapter>> routes, Context context, Identity identity) {
        this.context = context;
        this.identity = identity;
        router = new Router(routes, context, identity);
        audiences = new Audiences(context, router);
        drain = new Drain(context, router, audiences);
        router.backends().forEach(backend -> backend.adapter.attach(backend));
        router.backends().forEach(Backend::start);
    }

    @Override
    public SubscriptionBuilder on(String topic) {
        return new RequestBuilder(this, new Selector(Text.checkName("topic", topic), null));
    }

    @Override
    public SubscriptionBuilder onPattern(String glob) {
        return new RequestBuilder(this, new Selector(glob, Text.parseGlob(glob)));
    }

    @Override
    public boolean unsubscribe(String topic, Dispatcher dispatcher) {
        List<Mailbox> found = audiences.named(topic).stream()
                .filter(mailbox -> mailbox instanceof DispatchingMailbox it && it.dispatcher.equals(dispatcher))
                .toList();
        found.forEach(mailbox -> mailbox.owner.close());
        return !found.isEmpty();
    }

    @Override
    public CompletableFuture<Void> broadcast(String topic, byte[] payload) {
        return audiences.broadcast(topic, payload, true);
    }

    @Override
    public void broadcastLocal(String topic, byte[] payload) {
        audiences.broadcast(topic, payload, false);
    }

    @Override
    public List<Member> members(String topic) {
        String action = "list the members of " + Text.quote(Text.checkName("topic", topic));
        context.checkOpen(action);
        CompletableFuture<List<Member>> members = presenceOf(topic).members(topic);
        Partition partition = router.partitionOf(topic);
        return partition == null ? members.join() : await(members, partition.backend, action, context.deadline());
    }

    @Override
    public List<Client> clients() {
        String action = "list the clients";
        context.checkOpen(action);
        if (router.backends().isEmpty()) {
            return List.of(new Client(context.nodeId, identity.metadata(), identity.since(), Instant.now()));
        }
        if (router.backends().stream().allMatch(backend -> backend.presence == null)) {
            throw noRegistry(action, router.backends().get(0));
        }
        Deadline deadline = context.deadline();
        Map<String, Client> byNode = new HashMap<>();
        for (Backend backend : router.backends()) {
            if (backend.presence != null) {
                for (Registry.Lease lease : await(backend.presence.leases(), backend, action, deadline)) {
                    Client client = new Client(lease.nodeId(), lease.metadata(), lease.since(), lease.lastSeen());
                    byNode.merge(lease.nodeId(), client, (a, b) -> a.lastSeen().isAfter(b.lastSeen()) ? a : b);
                }
            }
        }
        return byNode.values().stream()
                .sorted(Comparator.comparing(Client::since).thenComparing(Client::nodeId))
                .toList();
    }

    @Override
    public String nodeId() {
        return context.nodeId;
    }

    @Override
    public Stats stats() {
        Reporter counts = context.reporter;
        return new Stats(
                context.callers.messages(),
                context.callers.bytes(),
                counts.messagesIn.sum(),
                counts.bytesIn.sum(),
                counts.subscriptions.sum(),
                context.busy.stream().mapToLong(Mailbox::queued).sum(),
                router.partitions().stream()
                        .mapToLong(partition -> partition.outbox.messages())
                        .sum(),
                router.backends().stream()
                        .mapToLong(backend -> backend.budget.used())
                        .sum(),
                counts.gaps.sum(),
                counts.reconnects.sum(),
                counts.dispatcherErrors.sum(),
                counts.skipped.get(),
                router.backends().stream().map(Backend::connection).toList());
    }

    @Override
    public void flush() {
        drain.flush();
    }

    @Override
    public void close() {
        drain.close();
    }

    @Override
    public String toString() {
        return "PubSub " + context.nodeId;
    }

    Presence presenceOf(String topic) {
        Partition partition = router.partitionOf(topic);
        if (partition == null) {
            return localPresence;
        }
        if (partition.backend.presence == null) {
            throw noRegistry("use presence on " + Text.quote(topic), partition.backend);
        }
        return partition.backend.presence;
    }

    private <T> T await(CompletableFuture<T> answer, Backend backend, String action, Deadline deadline) {
        context.checkOpen(action); // Again, as the question may have come after the presence thread's last look.
        if (!deadline.await(answer) && answer.cancel(false)) {
            throw backend.timedOut(action, "still no answer");
        }
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw backend.refused(action, e);
        }
    }

    private static PubSubException noRegistry(String action, Backend backend) {
        return new PubSubException(
                "Cannot " + action + ": " + backend.server + " has no registry, which presence needs");
    }
}
