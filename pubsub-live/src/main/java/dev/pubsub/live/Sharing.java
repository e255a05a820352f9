package dev.pubsub.live;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Values that are shared by key while they have users. One that has failed stays only with those who have it, or users
 * who retry in turn would keep it for ever. The owner's lock guards all but {@link #get}.
 */
final class Sharing<K, V> {
    /** A value with its count of users. */
    final class Share {
        final V value;
        private final K key;
        private int users;

        private Share(K key, V value) {
            this.key = key;
            this.value = value;
        }

        /** Returns whether that was the last user. */
        boolean leave() {
            if (--users == 0) {
                shares.remove(key, this);
            }
            return users == 0;
        }
    }

    private final Map<K, Share> shares = new ConcurrentHashMap<>();
    private final Predicate<V> hasFailed;

    Sharing(Predicate<V> hasFailed) {
        this.hasFailed = hasFailed;
    }

    Share join(K key, Supplier<V> fresh) {
        Share share = shares.get(key);
        if (share == null || hasFailed.test(share.value)) {
            share = new Share(key, fresh.get());
            shares.put(key, share);
        }
        share.users++;
        return share;
    }

    @Nullable
    V get(K key) {
        Share share = shares.get(key);
        return share == null ? null : share.value;
    }

    List<V> values() {
        return shares.values().stream().map(share -> share.value).toList();
    }
}
