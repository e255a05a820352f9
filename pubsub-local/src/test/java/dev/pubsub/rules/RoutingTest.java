package dev.pubsub.rules;

import static dev.pubsub.rules.Recorder.FRESH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.local.LocalNetwork;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoutingTest extends Rig {
    private final LocalNetwork admin = LocalNetwork.create();

    private PubSub onBoth() {
        return build(builder().route("admin:*", admin.adapter()).route("*", network.adapter()));
    }

    private PubSub onAdminOnly() {
        return build(builder().route("*", admin.adapter()));
    }

    @Test
    void rule1_theFirstMatchingRouteTakesTheTopic() {
        PubSub adminSide = onAdminOnly();
        PubSub globalSide = node();
        Recorder onAdmin = recorder();
        Recorder onGlobal = recorder();
        adminSide.onPattern("*").subscribe(onAdmin);
        globalSide.onPattern("*").subscribe(onGlobal);
        PubSub sender = onBoth();
        send(sender, "admin:1", "secret");
        send(sender, "user:1", "public");
        send(sender, "admin:2", "last secret");
        onAdmin.expect("secret", "last secret");
        send(sender, "user:1", "last");
        onGlobal.expect("public", "last");
    }

    @ParameterizedTest
    @ValueSource(strings = {"*|a:*", "a:*|a:*", "a:*|a:b:*", "a:*|a:1", "a:?|a:1", "**|x"})
    void rule1_aCoveredRouteIsRefused(String globs) {
        String later = globs.substring(globs.indexOf('|') + 1);
        refusal(() -> build(builder()
                        .route(globs.substring(0, globs.indexOf('|')), network.adapter())
                        .route(later, admin.adapter())))
                .hasMessageContaining(later);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a:1|a:*", "a:?|a:*", "a:\\*|a:*", "*:x|a:*"})
    void rule1_aRouteThatOnlyOverlapsIsAccepted(String globs) {
        PubSub node = build(builder()
                .route(globs.substring(0, globs.indexOf('|')), admin.adapter())
                .route(globs.substring(globs.indexOf('|') + 1), network.adapter()));
        Recorder remote = subscribe(node(), "a:long");
        send(node, "a:long", "routed");
        remote.expect("routed");
    }

    @Test
    void rule1_aTopicWithNoRouteStaysInTheProcess() {
        PubSub sender = build(builder().route("shared:*", network.adapter()));
        Recorder local = subscribe(sender, "private");
        Recorder remote = recorder();
        node().onPattern("*").subscribe(remote);
        send(sender, "private", "here");
        send(sender, "shared:1", "there");
        local.expect("here");
        remote.expect("there");
    }

    @Test
    void rule1_aPatternListensOnEveryRouteItOverlapsAndInTheProcess() {
        PubSub node = build(builder().route("admin:*", admin.adapter()).route("user:*", network.adapter()));
        Recorder all = recorder();
        node.onPattern("*:1").subscribe(all);
        send(onAdminOnly(), "admin:1", "admin");
        all.expect("admin");
        send(node(), "user:1", "user");
        all.expect("admin", "user");
        send(node, "unrouted:1", "local");
        all.expect("admin", "user", "local");
    }

    @Test
    void rule1_aPatternDoesNotWaitForARouteThatItCannotOverlap() {
        admin.stop();
        Recorder users = recorder();
        onBoth().onPattern("user:*").subscribe(users);
        send(node(), "user:1", "arrived");
        users.expect("arrived");
    }

    @Test
    void rule1_aPatternDoesNotWaitForALaterRouteThatCanNeverTakeItsTopics() {
        network.stop();
        Recorder admins = recorder();
        onBoth().onPattern("admin:eu:*").subscribe(admins);
        send(onAdminOnly(), "admin:eu:1", "arrived");
        admins.expect("arrived");
    }

    @Test
    void rule1_aMessageIsAcceptedOnlyFromItsTopicsRouteLiveAndInAReplay() {
        PubSub node = onBoth();
        Recorder all = recorder();
        node.onPattern("*").subscribe(all);
        PubSub stranger = node();
        send(stranger, "admin:1", "wrong route");
        send(stranger, "user:1", "live");
        all.expect("live");
        cut(node);
        send(stranger, "admin:1", "wrong route");
        send(stranger, "user:1", "replayed");
        network.heal(node);
        all.expect("live", "replayed");
    }

    @Test
    void rule1_aLogFedPatternSkipsTopicsOfTheLogThatItsNodeDoesNotRouteThere() {
        PubSub sender = node();
        send(sender, "other:1", "not routed here");
        send(sender, "user:1", "routed");
        Recorder all = recorder();
        build(builder().route("user:*", network.adapter()))
                .onPattern("user:*")
                .fromStart()
                .subscribe(all);
        all.expect("routed");
    }

    @Test
    void rule1_oneAdapterServesSeveralRoutesOverOneLink() {
        Spy shared = new Spy(network.adapter());
        PubSub node = build(builder().route("a:*", shared).route("b:*", shared));
        Recorder all = recorder();
        node.onPattern("*").subscribe(all);
        PubSub sender = node();
        send(sender, "a:1", "a");
        send(sender, "c:1", "unrouted");
        send(sender, "b:1", "b");
        all.expect("a", "b");
        node.close();
        assertThat(shared.calls("connect")).isOne();
        assertThat(shared.closes).hasValue(1);
    }

    @Test
    void rule1_aPatternHearsEveryPartition() {
        network = LocalNetwork.builder().partitions(4).build();
        Recorder all = recorder();
        node().onPattern("t:*").subscribe(all);
        PubSub sender = node();
        numbers(0, 20).forEach(number -> send(sender, "t:" + number, number));
        await().untilAsserted(() -> assertThat(all.lines()).containsExactlyInAnyOrderElementsOf(numbers(0, 20)));
    }

    @Test
    void rule1_globsHaveRunsCharactersAndEscapes() {
        PubSub node = node();
        Recorder one = recorder();
        Recorder star = recorder();
        node.onPattern("a?z").subscribe(one);
        node.onPattern("a\\*[*").subscribe(star);
        PubSub sender = node();
        for (String topic : List.of("az", "abbz", "a😀z", "a\nz", "ab[", "a*[", "a*[]", "a*z")) {
            send(sender, topic, topic);
        }
        one.expect("a😀z", "a\nz", "a*z");
        star.expect("a*[", "a*[]");
    }

    @Test
    void rule1_aGlobNeverBacktracksExponentially() {
        String glob = "*a".repeat(200) + "*b";
        PubSub node = done(inThread(() ->
                build(builder().route(glob, admin.adapter()).route("*a".repeat(200) + "*c", network.adapter()))));
        Recorder matches = recorder();
        done(runInThread(() -> {
            node.onPattern(glob).subscribe(matches);
            send(node, "a".repeat(1000), "no");
            send(node, "a".repeat(1000) + "b", "yes");
        }));
        matches.expect("yes");
    }

    @Test
    void rule12_theAdapterIsAskedForTheFirstSubscriberAndAfterTheLast() {
        PubSub node = node();
        Subscription first = node.subscribe("t", recorder());
        Subscription second = node.subscribe("t", recorder());
        first.close();
        node.subscribe("u", recorder());
        assertThat(spy(node).interestCalls).containsExactly("+t", "+u");
        second.close();
        await().untilAsserted(() -> assertThat(spy(node).interestCalls).containsExactly("+t", "+u", "-t"));
    }

    @Test
    void rule12_twoGlobsWithOnePrefixShareAnInterest() {
        PubSub node = node();
        Subscription first = node.onPattern("a:*x").subscribe(recorder());
        Recorder second = recorder();
        node.onPattern("a:*y").subscribe(second);
        first.close();
        node.subscribe("sync", recorder());
        send(node(), "a:y", "kept");
        second.expect("kept");
        assertThat(spy(node).interestCalls).containsExactly("+a:", "+sync");
    }

    @Test
    void rule12_aNewLinkIsToldOnlyWhatIsStillWantedInOneCall() {
        PubSub node = node();
        List<Subscription> subscriptions = numbers(0, 200).stream()
                .map(topic -> node.subscribe(topic, message -> {}))
                .toList();
        Recorder last = subscribe(node, "last");
        cut(node);
        subscriptions.subList(0, 100).forEach(Subscription::close);
        spy(node).interestCalls.clear();
        int calls = spy(node).calls("subscribe");
        network.heal(node);
        last.awaitLine(FRESH);
        assertThat(spy(node).interestCalls).hasSize(101).doesNotContain("+0");
        assertThat(spy(node).calls("subscribe")).isEqualTo(calls + 1);
    }
}
