package dev.pubsub.local;

/** What may be wrong with one node. The first two last until it is healed; the others strike once. */
enum Fault {
    CUT,
    FROZEN,
    LOST_REPLY,
    TORN_BATCH
}
