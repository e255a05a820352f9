package dev.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells a topic's watchers of a change that the registry already has. A part needs no read, as a member's id never
 * returns; anything else only says which row to look at.
 *
 * @param member the member's id
 * @param lease the lease that its row was written under, or null if it has parted
 */
record Hint(String member, @Nullable String lease) {

    /** Empty for a hint of a kind that this release does not know. */
    static Optional<Hint> decode(byte[] payload) {
        String[] words = new String(payload, UTF_8).split(" ", -1);
        if (words.length == 3 && words[0].equals("put")) {
            return Optional.of(new Hint(words[1], words[2]));
        }
        return words.length == 2 && words[0].equals("part") ? Optional.of(new Hint(words[1], null)) : Optional.empty();
    }

    byte[] encode() {
        return (lease == null ? "part " + member : "put " + member + " " + lease).getBytes(UTF_8);
    }
}
