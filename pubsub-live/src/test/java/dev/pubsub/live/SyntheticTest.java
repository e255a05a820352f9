package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.gt;
import static com.mongodb.client.model.Projections.exclude;
import static com.mongodb.client.model.Sorts.descending;
import static com.mongodb.client.model.Updates.combine;
import static com.mongodb.client.model.Updates.inc;
import static com.mongodb.client.model.Updates.push;
import static com.mongodb.client.model.Updates.set;
import static com.mongodb.client.model.Updates.unset;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.client.model.Indexes;
import com.mongodb.client.model.Sorts;
import dev.pubsub.PubSubException;
import org.junit.jupiter.api.Test;

/** Changes that only observers see. */
class SyntheticTest extends LiveFixture {

    @Test
    void theyPassThroughFilterSortLimitAndProjection() {
        stored.insertMany(numbered(1, 6));
        LiveCollection items = items();
        Watched watched =
                watch(items.find(gt("n", 1)).sort(descending("n")).limit(2).projection(exclude("secret")));
        items.synthetic().update(1, combine(set("n", 9), set("secret", 1)));
        assertThat(watched.query().documents()).isEqualTo(docs("{_id: 1, n: 9}", "{_id: 5, n: 5}"));
        items.synthetic().update(5, unset("n"));
        items.synthetic().insert(doc("{_id: 6, n: 0}"));
        assertThat(watched.ids()).containsExactly(1, 4);
        items.synthetic().update(6, inc("n", 20));
        items.synthetic().remove(1);
        items.synthetic().update(1, inc("n", 1));
        watched.await("{_id: 6, n: 20}", "{_id: 4, n: 4}");
    }

    @Test
    void theyLastUntilARealChangeOrARequery() {
        stored.insertMany(numbered(1, 3));
        LiveCollection items = items();
        Watched watched = watch(items.find());
        items.synthetic().update(1, push("typing", "ada"));
        items.synthetic().update(2, push("typing", "bob"));
        items.updateOne(eq(1), inc("n", 1));
        watched.await("{_id: 1, n: 2}", "{_id: 2, n: 2, typing: ['bob']}");
        watched.query().refresh();
        watched.await(stored.find());
        items.synthetic().update(1, push("typing", "cy"));
        items.synthetic().update(2, push("typing", "cy"));
        watched.await("{_id: 1, n: 2, typing: ['cy']}", "{_id: 2, n: 2, typing: ['cy']}");
    }

    @Test
    void aDocumentMayComeToMatchInSteps() {
        stored.insertOne(doc("{_id: 1}"));
        LiveCollection items = items();
        Watched ab = watch(items.find(doc("{a: 1, b: 1}")));
        Watched ba = watch(items.find(doc("{b: 1, a: 1}")));
        items.synthetic().update(1, set("a", 1));
        items.synthetic().update(1, set("b", 1));
        ab.awaitIds(1);
        ba.awaitIds(1);
    }

    @Test
    void theServerDecidesWhatMemoryCannot() {
        stored.insertOne(doc("{_id: 1, a: 1, b: 2, text: 'run'}"));
        stored.createIndex(Indexes.text("text"));
        LiveCollection items = items();
        Watched expr =
                watch(items.find(doc("{$expr: {$gt: ['$a', '$b']}}")).projection(doc("{sum: {$add: ['$a', '$b']}}")));
        Watched text = watch(items.find(doc("{$text: {$search: 'run'}}")).sort(Sorts.metaTextScore("score")));
        items.synthetic().update(1, set("a", 5));
        expr.await("{_id: 1, sum: 7}");
        text.await("{_id: 1, a: 5, b: 2, text: 'run'}");
    }

    @Test
    void anUnknownOperatorIsRefusedAndAnImpossibleUpdateSkipped() {
        stored.insertOne(doc("{_id: 1, s: 'text'}"));
        LiveCollection items = items();
        Watched watched = watch(items.find());
        assertThatThrownBy(() -> items.synthetic().update(1, doc("{$bogus: {a: 1}}")))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining("$bogus");
        items.synthetic().update(1, inc("s", 1));
        items.synthetic().update(404, set("a", 1));
        items.synthetic().update(1, set("a", 1));
        watched.awaitCalls("changed 1", "settled");
        watched.await("{_id: 1, s: 'text', a: 1}");
    }

    @Test
    void anotherNodeChangesASyntheticInsertOnceWhereverItIsShown() {
        LiveCollection observing = itemsByOwner();
        Watched tenant = watch(observing.withNamespace("a").find(eq("owner", "a")));
        Watched direct = watch(observing.find(eq(1)));
        itemsByOwner().synthetic().insert(doc("{_id: 1, owner: 'a', n: 0}"));
        tenant.awaitIds(1);
        direct.awaitIds(1);
        observing.synthetic().update(1, inc("n", 1));
        observing.withNamespace("a").synthetic().update(1, inc("n", 1));
        tenant.await("{_id: 1, owner: 'a', n: 2}");
        direct.await("{_id: 1, owner: 'a', n: 2}");
        itemsByOwner().synthetic().remove(1);
        tenant.awaitIds();
        direct.awaitIds();
    }

    @Test
    void aNodesChangesFollowItsSyntheticInsertToTheNamespace() {
        Watched watched = watch(itemsByOwner().withNamespace("a").find(gt("n", 0)));
        SyntheticWrites writes = itemsByOwner().synthetic();
        for (int id = 1; id <= 20; id++) {
            writes.insert(doc("{owner: 'a', n: 0}").append("_id", id));
            writes.update(id, inc("n", 1));
            if (id < 20) {
                writes.remove(id);
            }
        }
        watched.await("{_id: 20, owner: 'a', n: 1}");
    }

    private LiveCollection itemsByOwner() {
        return node().collection("items", config -> config.namespaceFrom(document -> document.getString("owner")));
    }
}
