package dev.pubsub.spring;

import dev.pubsub.PubSub;
import dev.pubsub.micrometer.PubSubMetrics;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/**
 * Makes a {@link PubSub} from the {@code pubsub.*} properties, unless the application has its own. Either one gets
 * {@link PubSubListener} methods, a health indicator and metrics.
 */
@AutoConfiguration
public final class PubSubAutoConfiguration {

    PubSubAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    PubSub pubsub(Environment environment, ObjectProvider<PubSubCustomizer> customizers) {
        PubSub.Builder builder = PubSubProperties.of(environment).builder();
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return builder.build();
    }

    @Bean
    Listeners pubsubListeners(ConfigurableApplicationContext context, ObjectProvider<PubSub> nodes) {
        return new Listeners(new ListenerScanner(context), nodes, PubSubProperties.timeoutOf(context.getEnvironment()));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
    static class HealthConfiguration {

        @Bean
        @ConditionalOnEnabledHealthIndicator("pubsub")
        @ConditionalOnMissingBean(name = "pubsubHealthIndicator")
        HealthIndicator pubsubHealthIndicator(ObjectProvider<PubSub> nodes, Listeners listeners) {
            return new PubSubHealthIndicator(nodes.orderedStream().toList(), listeners);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static class MetricsConfiguration {

        /** Several nodes need tags to tell them apart, which only the application can choose. */
        @Bean
        @ConditionalOnMissingBean(PubSubMetrics.class)
        MeterBinder pubsubMetrics(ObjectProvider<PubSub> nodes) {
            return registry -> nodes.ifUnique(node -> new PubSubMetrics(node).bindTo(registry));
        }
    }
}
