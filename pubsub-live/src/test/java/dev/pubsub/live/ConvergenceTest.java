package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.ErrorCategory;
import com.mongodb.MongoWriteException;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.model.ReplaceOneModel;
import com.mongodb.client.model.ReplaceOptions;
import com.mongodb.client.model.UpdateOneModel;
import dev.pubsub.PubSub;
import dev.pubsub.testkit.FaultProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Several nodes write at random while random queries come and go and the bus fails. Then every observer must equal a
 * fresh find. Repeat a seed with {@code -Dlive.seed=N}, or run more with {@code -Dlive.rounds=N}.
 */
class ConvergenceTest extends LiveFixture {
    private static final int NODES = 3;
    private static final int IDS = 60;
    private static final int OWNERS = 3;
    private static final int BURSTS = 15;

    /** Makes the bus of a node, and something go wrong with it. */
    private record Backend(Supplier<PubSub> bus, BiConsumer<Random, PubSub> fault, Consumer<PubSub> heal) {}

    private record Observed(Watched watched, Supplier<List<Document>> fresh, String description) {}

    static LongStream seeds() {
        Long seed = Long.getLong("live.seed");
        return seed != null
                ? LongStream.of(seed, seed + 1)
                : LongStream.range(0, 2L * Integer.getInteger("live.rounds", 1))
                        .map(i -> (new Random().nextLong() << 1) + i % 2);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void overTheLocalNetwork(long seed) {
        converge(
                seed,
                new Backend(
                        this::bus,
                        (random, bus) -> {
                            switch (random.nextInt(6)) {
                                case 0 -> network.cut(bus);
                                case 1 -> network.freeze(bus);
                                case 2 -> network.loseNextReply(bus);
                                case 3 -> network.cutMidBatch(bus);
                                case 4 -> network.loseTail(3);
                                default -> network.wipe();
                            }
                        },
                        network::heal));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void overRedis(long seed) {
        converge(
                seed,
                proxied(
                        Servers.redis().port(),
                        address -> "redis://" + address + "?namespace=" + database.getName(),
                        () -> Servers.redis().command("FLUSHALL")));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void overMongo(long seed) {
        MongoClient client = closing(MongoClients.create(Servers.standalone().uri("bus")));
        converge(
                seed,
                proxied(
                        Servers.standalone().port(),
                        address -> "mongodb://" + address + "/" + database.getName(),
                        () -> client.getDatabase(database.getName())
                                .getCollection("ns_pubsub")
                                .drop()));
    }

    private Backend proxied(int port, UnaryOperator<String> uri, Runnable wipe) {
        Map<PubSub, FaultProxy> proxies = new ConcurrentHashMap<>();
        return new Backend(
                () -> {
                    FaultProxy proxy = closing(FaultProxy.to(port));
                    PubSub bus = closing(PubSub.builder()
                            .route("*", uri.apply(proxy.address()))
                            .build());
                    proxies.put(bus, proxy);
                    return bus;
                },
                (random, bus) -> {
                    switch (random.nextInt(5)) {
                        case 0 -> proxies.get(bus).cut();
                        case 1 -> proxies.get(bus).refuse();
                        case 2 -> proxies.get(bus).freeze();
                        case 3 -> proxies.get(bus).swallowReplies();
                        default -> wipe.run();
                    }
                },
                bus -> proxies.get(bus).restore());
    }

    /** Odd seeds route by {@code namespaceFrom}. */
    private void converge(long seed, Backend backend) {
        System.out.println("Convergence seed " + seed);
        boolean namespaced = (seed & 1) == 1;
        Random random = new Random(seed);
        stored.insertMany(IntStream.range(0, IDS)
                .mapToObj(id -> document(random).append("_id", id))
                .toList());
        List<PubSub> buses = Stream.generate(backend.bus()).limit(NODES).toList();
        List<LiveCollection> nodes = buses.stream()
                .map(bus -> node(bus, bus.equals(buses.get(0))).collection("items", config -> {
                    if (namespaced) {
                        config.namespaceFrom(document -> "owner" + document.get("owner"));
                    }
                }))
                .toList();
        List<Observed> observed = new ArrayList<>();
        // A recovery re-queries, which would hide a wrong step. So the last phase, like the first, has no faults.
        for (boolean faults : new boolean[] {false, true, false}) {
            for (int i = 0; i < 9; i++) {
                observed.add(observe(random, nodes.get(i % NODES), namespaced));
            }
            long[] seeds = random.longs(NODES + 1).toArray();
            ScenariosTest.inParallel(NODES + 1, worker -> {
                Random own = new Random(seeds[worker]);
                for (int step = 0; step < 40; step++) {
                    if (worker < NODES) {
                        write(own, nodes.get(worker).withOptimistic(own.nextBoolean()));
                    }
                    if (faults && worker < NODES && step % 10 == 0) {
                        backend.heal().accept(buses.get(worker));
                        backend.fault().accept(own, buses.get(worker));
                    } else if (!faults && worker == NODES && step % 8 == 0) {
                        observed.remove(own.nextInt(observed.size()))
                                .watched()
                                .query()
                                .close();
                        observed.add(observe(own, nodes.get(own.nextInt(NODES)), namespaced));
                    }
                }
            });
            buses.forEach(backend.heal());
            awaitFresh(seed, observed);
        }
        // A later write to a document mends an earlier mistake, so these bursts are short and each is checked.
        for (int burst = 0; burst < BURSTS; burst++) {
            observed.remove(0).watched().query().close();
            long[] seeds = random.longs(NODES).toArray();
            // The writes fall between the server's answer to a new query and its rows being shown.
            CompletableFuture<Void> answered = new CompletableFuture<>();
            CompletableFuture<Void> written = answered.thenRun(() -> ScenariosTest.inParallel(NODES, worker -> {
                Random own = new Random(seeds[worker]);
                for (int step = 0; step < 3; step++) {
                    write(own, nodes.get(worker).withOptimistic(false));
                }
            }));
            afterNext("find", () -> answered.complete(null));
            observed.add(observe(random, nodes.get(burst % NODES), namespaced));
            answered.complete(null); // A query that shares a result sends no find.
            written.join();
            awaitFresh(seed, observed);
        }
    }

    /** A node that waits for a majority also sends hints. */
    private LiveDatabase node(PubSub bus, boolean hasty) {
        return hasty ? node(bus) : closing(LiveDatabase.create(bus, database.withWriteConcern(WriteConcern.MAJORITY)));
    }

    private static void awaitFresh(long seed, List<Observed> observed) {
        for (Observed each : observed) {
            eventually(() -> {
                List<Document> fresh = each.fresh().get();
                String where = "seed " + seed + ": " + each.description();
                assertThat(each.watched().query().documents()).as(where).isEqualTo(fresh);
                assertThat(each.watched().recorder().list()).as(where).isEqualTo(fresh);
                assertThat(each.watched().recorder().isStale()).as(where).isFalse();
            });
        }
    }

    private Observed observe(Random random, LiveCollection items, boolean namespaced) {
        Document filter = filter(random);
        if (namespaced) {
            int owner = random.nextInt(OWNERS);
            filter.append("owner", owner);
            items = items.withNamespace("owner" + owner);
        }
        Document sort =
                doc(pick(random, "{}", "{n: 1}", "{n: -1}", "{a: -1, n: 1}", "{tags: 1}", "{'p.x': -1}", "{mixed: 1}"));
        Document projection =
                doc(pick(random, "{}", "{}", "{n: 1}", "{p: 0}", "{'p.x': 1, tags: 1}", "{next: {$add: ['$n', 1]}}"));
        int skip = pick(random, 0, 0, 1, 5);
        int limit = pick(random, 0, 1, 3, 10);
        Watched watched =
                watch(items.find(filter).sort(sort).skip(skip).limit(limit).projection(projection));
        Document total = new Document(sort).append("_id", 1);
        return new Observed(
                watched,
                () -> stored.find(filter)
                        .sort(total)
                        .skip(skip)
                        .limit(limit)
                        .projection(projection)
                        .into(new ArrayList<>()),
                List.of(filter.toJson(), sort.toJson(), skip, limit, projection.toJson())
                        .toString());
    }

    private static Document filter(Random random) {
        String form = pick(
                random,
                "{}",
                "{a: #}",
                "{a: {$in: [#, #]}}",
                "{n: {$gte: #0}}",
                "{tags: #}",
                "{'p.x': {$ne: #}}",
                "{mixed: null}",
                "{$or: [{a: #}, {n: {$lt: #0}}]}",
                "{a: #, 'p.x': #}",
                "{_id: 1#}",
                "{_id: {$in: [#, 1#, 2#, 3#]}}",
                "{$expr: {$gt: ['$a', '$p.x']}}");
        return fill(random, form);
    }

    private static Document document(Random random) {
        String mixed = pick(random, "null", "[]", "'s#'", "#.5", "NumberLong(#)", "[#, 'x']", "{y: #}");
        return fill(random, "{a: #, n: ##, tags: [#, #], p: {x: #}, mixed: " + mixed + "}")
                .append("owner", random.nextInt(OWNERS));
    }

    private static Document update(Random random) {
        return fill(
                random,
                pick(
                        random,
                        "{$set: {a: #}}",
                        "{$inc: {n: #0}}",
                        "{$set: {n: ##}}",
                        "{$addToSet: {tags: #}}",
                        "{$pull: {tags: #}}",
                        "{$set: {'p.x': #}}",
                        "{$unset: {mixed: 1}}",
                        "{$set: {owner: " + random.nextInt(OWNERS) + "}}"));
    }

    private static void write(Random random, LiveCollection items) {
        // Half the writes go to a few documents, so that they race.
        Bson id = eq(random.nextInt(random.nextBoolean() ? 4 : IDS));
        try {
            switch (random.nextInt(12)) {
                case 0, 1 -> items.insertOne(document(random).append("_id", random.nextInt(IDS)));
                case 2 -> items.replaceOne(id, document(random), new ReplaceOptions().upsert(true));
                case 3 -> items.deleteOne(id);
                case 4 -> items.deleteMany(fill(random, "{a: #, 'p.x': #}"));
                case 5 -> items.updateMany(filter(random), update(random));
                case 6 -> items.updateOne(filter(random), update(random));
                case 7 -> items.findOneAndUpdate(filter(random), update(random));
                case 8 ->
                    items.bulkWrite(List.of(
                            new UpdateOneModel<>(id, update(random)),
                            new ReplaceOneModel<>(
                                    eq(random.nextInt(IDS)), document(random), new ReplaceOptions().upsert(true))));
                default -> items.updateOne(id, update(random));
            }
        } catch (MongoWriteException e) {
            assertThat(e.getError().getCategory()).isEqualTo(ErrorCategory.DUPLICATE_KEY);
        }
    }

    /** Puts a digit from 1 to 4 for each {@code #}. */
    private static Document fill(Random random, String form) {
        return doc(Pattern.compile("#").matcher(form).replaceAll(match -> Integer.toString(1 + random.nextInt(4))));
    }

    @SafeVarargs
    private static <T> T pick(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
