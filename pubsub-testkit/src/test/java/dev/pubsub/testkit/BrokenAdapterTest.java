package dev.pubsub.testkit;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;
import static org.junit.platform.testkit.engine.EventConditions.finishedWithFailure;
import static org.junit.platform.testkit.engine.TestExecutionResultConditions.instanceOf;

import dev.pubsub.testkit.MemoryBackend.Flaw;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.testkit.engine.EngineTestKit;

/** The contract fails adapters that are broken on purpose, in the test of the rule that they break. */
class BrokenAdapterTest {

    @AfterEach
    void repair() {
        SoundAdapterTest.flaw = Flaw.NONE;
    }

    @ParameterizedTest
    @CsvSource({
        "DROPS, rule04_oneThreadsBroadcastsKeepTheirOrderOverManyBatches",
        "REPEATS, rule03_everyNodeGetsOneCopyAndTheSenderNoEcho",
        "REORDERS, rule04_oneThreadsBroadcastsKeepTheirOrderOverManyBatches",
        "ECHOES, rule03_everyNodeGetsOneCopyAndTheSenderNoEcho",
        "STORES_A_RETRY_AGAIN, log_aBatchThatComesAgainIsNeitherStoredNorPushed",
        "HIDES_GAPS, rule08_anOutageLongerThanTheLogIsOneGap",
        "HIDES_GAPS, rule08_anIdOfAnotherLogIsAGap"
    })
    void failsAnAdapterThat(Flaw flaw, String test) {
        SoundAdapterTest.flaw = flaw;

        EngineTestKit.engine("junit-jupiter")
                .selectors(selectMethod(SoundAdapterTest.class, test, Testbed.class))
                .execute()
                .testEvents()
                .failed()
                .assertEventsMatchExactly(finishedWithFailure(instanceOf(AssertionError.class)));
    }
}
