package dev.pubsub.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.PubSubException;
import dev.pubsub.spi.config.AdapterUri;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No test here connects: making an adapter contacts nobody. */
class RedisUrisTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            redis://localhost                             | redis://localhost:6379
            REDIS://me:hunter2@redis_1:7000/              | redis://redis_1:7000
            rediss://:hunter2@[::1]:6380/3?verifyPeer=CA  | rediss://[::1]:6380/3
            redis://h?database=2&logSize=1MiB&logAge=30m  | redis://h:6379/2
            redis-sentinel://a,b:1/4#main                 | redis-sentinel://a:26379,b:1/4#main
            rediss-sentinel://a?sentinelMasterId=main     | rediss-sentinel://a:26379#main
            redis-sentinel://a#m?sentinelPassword=hunter2 | redis-sentinel://a:26379#m
            rediss-cluster://hunter2@a,b:7001/0           | rediss-cluster://a:6379,b:7001
            """)
    void theServerIsNamedWithoutCredentials(String uri, String name) {
        try (RedisAdapter adapter = RedisAdapter.create(uri)) {
            assertThat(adapter.server()).isEqualTo(name);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            localhost:6379                                   | expected scheme://
            http://:hunter2@h                                | expected the scheme redis
            redis://:hunter2@h:port                          | expected host or host:port
            redis://:hunter2@h:70000                         | port must be
            redis://:hunter2@h/first                         | database must be a number
            redis://:hunter2%@h                              | two hex digits
            redis://:hunter2/x@h                             | percent-encoded
            redis://:hunter2@a,b                             | several hosts
            redis://:hunter2@h#main                          | only a redis-sentinel URI
            redis://:hunter2@h?namespce=shop                 | 'namespce' is not a parameter
            redis://h:6379,password=hunter2                  | expected scheme://
            redis://h?password=hunter2                       | 'password' is not a parameter
            redis://:hunter2@h?verifyPeer=none               | 'verifyPeer' is not a parameter of redis URIs
            redis://:hunter2@h?namespace=a{b}                | namespace must be
            redis://:hunter2@h?logSize=1                     | logSize must be at least
            redis://:hunter2@h?logAge=60                     | logAge must be a number with
            redis://:hunter2@h?logAge=0s                     | logAge must be at least
            redis://:hunter2@h?format=json                   | format can only be plain
            redis://:hunter2@h?format=plain&namespace=shop   | with plain channels
            rediss://:hunter2@h?verifyPeer=maybe             | verifyPeer must be
            rediss://:hunter2@h?caFile=missing.pem           | not a readable file
            rediss://:hunter2@h?certFile=pom.xml             | go together
            redis-sentinel://h?sentinelPassword=hunter2      | must name the master
            redis-cluster://:hunter2@a,,b                    | expected host or host:port
            redis-cluster://:hunter2@h/1                     | only database 0
            """)
    void aBadUriIsRefusedWithItsCauseAndWithoutItsPassword(String uri, String cause) {
        assertThatThrownBy(() -> RedisAdapter.create(uri))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @Test
    void logAgeHasAUnit() {
        assertThat(RedisUris.takeLogAge(AdapterUri.parse("redis://h?logAge=2d")))
                .hasValue(Duration.ofDays(2));
        assertThat(RedisUris.takeLogAge(AdapterUri.parse("redis://h?logAge=5ms")))
                .hasValue(Duration.ofMillis(5));
    }
}
