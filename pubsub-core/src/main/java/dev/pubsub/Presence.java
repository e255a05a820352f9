package dev.pubsub;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Who the members of some topics are. No method blocks, and the futures run no user code. */
interface Presence {

    /** Adds one of this node's members, or replaces it. Completes once other nodes can see that. */
    CompletableFuture<Void> put(String topic, Member member);

    void remove(String topic, String member);

    /** Gives the mailbox a join for each member, at which the future completes, and then the changes. */
    CompletableFuture<Void> watch(String topic, Mailbox watcher);

    void unwatch(String topic, Mailbox watcher);

    CompletableFuture<List<Member>> members(String topic);
}
