package dev.pubsub.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import io.lettuce.core.RedisClient;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The snippets of docs/redis.md and docs/plain-redis.md. */
class RedisExamplesTest extends Nodes {
    private final String uri = Servers.standalone().uri();

    @Test
    void aUriAndAClientReachTheSameBus() {
        PubSub pubsub = PubSub.builder().route("*", uri + "?namespace=shop").build();
        Heard heard = Heard.on(closing(pubsub).on("orders"));

        RedisClient client = closing(RedisClient.create(uri));
        RedisAdapter adapter = RedisAdapter.builder(client)
                .namespace("shop")
                .logSize(256L << 20)
                .logAge(Duration.ofHours(6))
                .build();
        send(node(adapter), "orders", "hello");
        heard.expect("hello");
    }

    @Test
    void plainAndOrdinaryRoutesShareANode() {
        PubSub pubsub = PubSub.builder()
                .route("news.*", RedisAdapter.plain(uri))
                .route("*", RedisAdapter.create(uri))
                .build();
        Heard heard = Heard.on(closing(pubsub).onPattern("news.*"));
        assertThat(Servers.standalone().command("PUBLISH", "news.sport", "goal"))
                .isEqualTo(1L);
        heard.expect("goal");
    }
}
