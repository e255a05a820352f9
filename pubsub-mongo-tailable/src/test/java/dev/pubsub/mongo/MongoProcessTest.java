package dev.pubsub.mongo;

import dev.pubsub.testkit.ProcessContract;

class MongoProcessTest extends ProcessContract {

    @Override
    protected String uri(String namespace) {
        return Servers.uri(namespace);
    }
}
