package dev.pubsub.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pubsub.PubSubException;
import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lines of data on stdout and notes on stderr, in UTF-8 whatever the locale. Safe for any number of threads. */
final class Console {
    private static final int BUFFER = 1 << 16;
    private static final Pattern SECRET = Pattern.compile("(?is)://.*(@|password|secret|token).*");

    private final List<String> secrets;
    private final Sink sink = Sink.ofStdout();
    // Not System.out, which hides a failed write.
    private final OutputStream stdout = new FileOutputStream(FileDescriptor.out);
    private final PrintStream stderr = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    // Only whole lines are written, so a signal does not leave half of one.
    private final ByteArrayOutputStream lines = new ByteArrayOutputStream(BUFFER);
    private volatile boolean muted;

    /** No note will repeat a URI with credentials that is among these arguments. */
    Console(List<String> arguments) {
        secrets = arguments.stream()
                .map(SECRET::matcher)
                .filter(Matcher::find)
                .map(Matcher::group)
                .toList();
    }

    /** Adds a line: untouched for a pipe or a file, and with control characters escaped for a terminal. */
    synchronized void line(byte[] content) {
        lines.writeBytes(
                sink == Sink.TERMINAL
                        ? Text.visibleButTabs(new String(content, UTF_8)).getBytes(UTF_8)
                        : content);
        lines.write('\n');
        if (lines.size() >= BUFFER) {
            flush();
        }
    }

    void line(String content) {
        line(content.getBytes(UTF_8));
    }

    synchronized void flush() {
        try {
            lines.writeTo(stdout);
        } catch (IOException e) {
            throw sink == Sink.PIPE
                    ? new ReaderGone()
                    : new PubSubException("Cannot write to stdout: " + e.getMessage(), e);
        } finally {
            lines.reset();
        }
    }

    /** Writes one line to stderr. */
    void note(String text) {
        if (!muted) {
            String safe = text;
            for (String secret : secrets) {
                safe = safe.replace(secret, "://...");
            }
            stderr.print(Text.visible(safe.replaceAll("\\R\\s*", " ")) + "\n");
        }
    }

    void error(String text) {
        note("pubsub: " + text);
    }

    /** Drops later notes: once a signal closes the node, work under way fails for no reason that the user needs. */
    void mute() {
        muted = true;
    }

    boolean isMuted() {
        return muted;
    }

    /** The other end of the pipe has read all that it wants, as {@code head} does. */
    static final class ReaderGone extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private enum Sink {
        TERMINAL,
        PIPE,
        FILE;

        private static final int TYPE_BITS = 0xF000;
        private static final int FIFO = 0x1000;
        private static final int CHARACTER_DEVICE = 0x2000;
        private static final int SOCKET = 0xC000;

        /** {@link System#console()} alone will not do: it is null on a terminal as soon as stdin is redirected. */
        @SuppressWarnings("SystemConsoleNull") // The replacement needs Java 22.
        static Sink ofStdout() {
            try {
                Path stdout = Path.of("/dev/stdout");
                return switch ((int) Files.getAttribute(stdout, "unix:mode") & TYPE_BITS) {
                    case FIFO, SOCKET -> PIPE;
                    case CHARACTER_DEVICE -> Files.isSameFile(stdout, Path.of("/dev/null")) ? FILE : TERMINAL;
                    default -> FILE;
                };
            } catch (IOException | UnsupportedOperationException | InvalidPathException notUnix) {
                return System.console() == null ? FILE : TERMINAL;
            }
        }
    }
}
