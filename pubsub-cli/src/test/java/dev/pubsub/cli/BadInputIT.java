package dev.pubsub.cli;

import static dev.pubsub.cli.Run.command;
import static dev.pubsub.cli.Run.pubsub;
import static dev.pubsub.cli.Run.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.MongoServer;
import dev.pubsub.testkit.RedisServer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(Run.Cleanup.class)
class BadInputIT {
    private static final String PASSWORD = "hunter2";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    pub t m                                       | No server
                    pub t m --url :hunter2@HOST                   | Malformed URI
                    pub t m --url redis://:hunter2?x@HOST         | Malformed URI
                    pub t m --url kafka://:hunter2@HOST           | kafka
                    demo --url kafka://:hunter2@HOST              | kafka
                    pub t m --route redis://:hunter2@HOST?a=b     | GLOB=URI
                    pub t m --route a\\=redis://HOST              | glob
                    pub t m --route admin:*=redis://HOST          | No --route takes the topic 't'
                    pub t m --route *=redis://HOST --url redis://HOST | route
                    pub LONG m --url redis://HOST                 | limit is 1024
                    pub t two words redis://:hunter2@HOST         | Too many arguments
                    pub t -hello --url redis://HOST               | put -- before it
                    pub t m --password hunter2                    | Unknown option '--password'
                    --url=redis://:hunter2@HOST pub t m           | options go after the command
                    redis://:hunter2@HOST                         | Unknown command
                    sub t --count redis://:hunter2@HOST           | --count
                    sub --url redis://HOST                        | TOPIC
                    sub --pattern a\\ --url redis://HOST          | glob
                    sub --pattern u:* --route a:*=redis://HOST    | No --route takes a topic that matches 'u:*'
                    sub t --after yesterday --url redis://HOST    | message id
                    sub t --name LONG --url redis://HOST          | limit is 1024
                    who t --timeout soon --url redis://HOST       | --timeout
                    """)
    void misuseIsOneLineWithoutThePassword(String arguments, String words) {
        Run run = pubsub(arguments
                .replace("HOST", Servers.REDIS_SERVER.address())
                .replace("LONG", "x".repeat(1025))
                .split(" "));
        assertThat(run.fails(2, words).err()).doesNotContain(PASSWORD);
    }

    @Test
    void anUnreachableServerIsNamed() {
        try (FaultProxy down = FaultProxy.to(Servers.REDIS_SERVER.port())) {
            down.refuse();
            Run redis = pubsub("pub", "t", "--url", "redis://:" + PASSWORD + "@" + down.address());
            Run mongo = pubsub("sub", "t", "--url", "mongodb://ada:" + PASSWORD + "@" + down.address() + "/app");
            for (Run run : List.of(redis, mongo)) {
                assertThat(run.fails(1, down.address()).err()).doesNotContain(PASSWORD);
            }
        }
    }

    @Test
    void aWrongPasswordIsNamedAndNotShown() {
        try (RedisServer redisServer = RedisServer.startWithPassword("right-one");
                MongoServer mongoServer = MongoServer.startWithAuth("ada", "right-one")) {
            Run redis = pubsub("sub", "t", "--url", redisServer.uri().replace("right-one", PASSWORD));
            Run mongo = pubsub("pub", "t", "m", "--url", mongoServer.uri("app").replace("right-one", PASSWORD));
            for (Run run : List.of(redis, mongo)) {
                assertThat(run.fails(1, "127.0.0.1").err()).containsPattern("(?i)password|authenticat");
                assertThat(run.err()).doesNotContain(PASSWORD);
            }
        }
    }

    @Test
    void anOversizedLineStopsPubAndWhatCameBeforeIsStored() {
        String url = Servers.REDIS.freshBus() + "&logSize=64KiB";
        shell("printf 'one\\ntwo\\n%20000s\\nfour\\n' x | " + command("pub", "t", "--url", url))
                .fails(1, "line 3", "20000");
        shell(command("pub", "t", "--url", url) + " </dev/zero").fails(1, "line 1", "longer than");
        try (PubSub app = Servers.node(url).build()) {
            app.broadcast("t", "end").join();
        }
        assertThat(pubsub("sub", "t", "--from-start", "--count=3", "--url", url)
                        .succeeds()
                        .lines())
                .containsExactly("one", "two", "end");
    }
}
