package dev.pubsub.spring.shop;

import dev.pubsub.Gap;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import dev.pubsub.spring.PubSubCustomizer;
import dev.pubsub.spring.PubSubListener;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** The application that docs/spring-boot.md quotes. */
@SpringBootApplication
public class ShopApplication {

    public static void main(String[] args) {
        SpringApplication.run(ShopApplication.class, args);
        System.out.println("started");
    }

    @Bean
    PubSubCustomizer nodeMetadata() {
        return builder -> builder.metadata(Map.of("java", Runtime.version().toString()));
    }

    record Order(long id, String item) {}

    @Component
    static class Warehouse {
        private final PubSub pubsub;

        Warehouse(PubSub pubsub) {
            this.pubsub = pubsub;
        }

        @PubSubListener("order:*")
        void onOrder(Order order, Message message) {
            pubsub.broadcast("packed", order.item() + " from " + message.topic());
        }

        @EventListener
        void onGap(Gap gap) {
            System.out.println("Check the database for orders: " + gap);
        }
    }
}
