package dev.pubsub.bench.harness;

/** A group of comparisons. */
public interface Suite {

    /** Sets up each with {@link Bench#compare} and runs it. */
    void run(Bench bench) throws Exception;
}
