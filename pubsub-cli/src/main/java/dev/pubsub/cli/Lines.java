package dev.pubsub.cli;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Splits a stream at LF, CRLF or CR. A {@code BufferedReader} would alter bytes that are not UTF-8, and would hold a
 * line of any length.
 */
final class Lines {
    private final InputStream in;
    private final int maxLength;
    private final Runnable beforeRead;
    private final byte[] buffer = new byte[1 << 16];
    private int position;
    private int limit;
    private boolean afterCr;
    private boolean ended;

    /** {@code beforeRead} runs whenever the stream is about to be read, which may block. */
    Lines(InputStream in, int maxLength, Runnable beforeRead) {
        this.in = in;
        this.maxLength = maxLength;
        this.beforeRead = beforeRead;
    }

    /** The next line without its end, or null after the last. */
    byte @Nullable [] next() throws IOException {
        ByteArrayOutputStream head = null;
        while (position < limit || fill()) {
            if (afterCr) {
                afterCr = false;
                if (buffer[position] == '\n') {
                    position++;
                    continue;
                }
            }
            int start = position;
            int end = start;
            while (end < limit && buffer[end] != '\n' && buffer[end] != '\r') {
                end++;
            }
            if ((head == null ? 0 : head.size()) + end - start > maxLength) {
                throw new IOException("it is longer than " + maxLength + " bytes, the limit of a payload");
            }
            boolean whole = end < limit;
            afterCr = whole && buffer[end] == '\r';
            position = whole ? end + 1 : end;
            if (head == null) {
                if (whole) {
                    return Arrays.copyOfRange(buffer, start, end);
                }
                head = new ByteArrayOutputStream();
            }
            head.write(buffer, start, end - start);
            if (whole) {
                break;
            }
        }
        return head == null ? null : head.toByteArray();
    }

    private boolean fill() throws IOException {
        if (!ended) {
            beforeRead.run();
            position = 0;
            limit = in.read(buffer);
            ended = limit < 0;
        }
        return !ended;
    }
}
