package dev.pubsub.live;

import dev.pubsub.live.Marks.Mark;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * What the latest hints showed. If a write's announcement finds the document as its hint did, the change has been shown
 * already, and must not end the synthetic changes that were made to it since. For the reader's thread.
 */
final class Previews {
    /** A writer has one hint under way at a time, so only those whose announcement never comes are dropped. */
    private static final int MAX_KEPT = 1000;

    private record Key(String topic, String origin, long ticket) {
        Key(Mark mark) {
            this(mark.via().topic, mark.event().origin(), mark.event().ticket());
        }
    }

    private final Map<Key, Long> checksums = new LinkedHashMap<>();

    void remember(Mark hint, Optional<Version> shown) {
        checksums.put(new Key(hint), checksum(shown));
        if (checksums.size() > MAX_KEPT) {
            checksums.remove(checksums.keySet().iterator().next());
        }
    }

    /** Whether the announcement's hint showed the document as it is now. */
    boolean showed(Mark announcement, Optional<Version> stored) {
        Long shown = announcement.event().ticket() == 0 ? null : checksums.remove(new Key(announcement));
        return shown != null && shown == checksum(stored);
    }

    private static long checksum(Optional<Version> document) {
        CRC32C crc = new CRC32C();
        document.ifPresent(present -> crc.update(Documents.bytes(present.raw())));
        return crc.getValue();
    }
}
