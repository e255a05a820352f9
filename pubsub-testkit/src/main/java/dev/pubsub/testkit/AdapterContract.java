package dev.pubsub.testkit;

import dev.pubsub.spi.Adapter;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The tests that every adapter passes. Extend it in a test class, and start the server in a {@code @BeforeAll} method.
 *
 * <p>Tests named {@code ruleNN_} run several nodes and check that delivery rule. Tests named {@code link_},
 * {@code log_} and {@code registry_} call the adapter directly. None is skipped: where {@link Adapter#capabilities()}
 * has no log or no registry, a test checks what the rules promise instead, which is a gap or a clear refusal.
 */
@ExtendWith(TestbedExtension.class)
public abstract class AdapterContract
        implements RoutingRules,
                DeliveryRules,
                OutageRules,
                ResumeRules,
                PresenceRules,
                LinkChecks,
                LogChecks,
                RegistryChecks {

    /** For a test class. */
    protected AdapterContract() {}

    /**
     * Makes a new adapter, for one node. The kit closes it.
     *
     * @param namespace lower-case letters and digits, new for each test; adapters with the same one are one bus, and
     *     unless they are {@link Adapter.Capability#PLAIN} they hear nothing of any other
     * @param logSize the bound of the namespace's log in bytes; an adapter with no log ignores it
     */
    protected abstract Adapter adapter(String namespace, long logSize);
}
