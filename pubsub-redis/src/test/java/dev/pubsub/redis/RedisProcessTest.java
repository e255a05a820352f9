package dev.pubsub.redis;

import dev.pubsub.testkit.ProcessContract;

class RedisProcessTest extends ProcessContract {
    @Override
    protected String uri(String namespace) {
        return Servers.standalone().uri() + "?namespace=" + namespace;
    }
}
