package dev.pubsub.testkit;

class SoundAdapterWithNoLogTest extends SoundAdapterTest {

    @Override
    boolean logged() {
        return false;
    }
}
