package dev.pubsub.cli;

import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPLogger;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * Turns the library's log into notes, which are one line each and safe for a terminal. It is silent until asked, since
 * the log would bury the one line that says what went wrong. Public only so that SLF4J can make it.
 */
public final class LibraryLog implements SLF4JServiceProvider {
    private static final Set<String> SHOWN = new CopyOnWriteArraySet<>();
    private static volatile @Nullable Console console;

    static void install(Console target) {
        console = target;
        System.setProperty("slf4j.provider", LibraryLog.class.getName());
        System.setProperty("slf4j.internal.verbosity", "warn");
    }

    /** Shows what this package, and those under it, log from now on. */
    static void show(String packageName) {
        SHOWN.add(packageName);
    }

    @Override
    public ILoggerFactory getLoggerFactory() {
        return name -> name.startsWith("dev.pubsub") ? new Notes(name) : NOPLogger.NOP_LOGGER;
    }

    @Override
    public IMarkerFactory getMarkerFactory() {
        return new BasicMarkerFactory();
    }

    @Override
    public MDCAdapter getMDCAdapter() {
        return new NOPMDCAdapter();
    }

    @Override
    public String getRequestedApiVersion() {
        return "2.0";
    }

    @Override
    public void initialize() {}

    private static final class Notes extends LegacyAbstractLogger {
        private static final long serialVersionUID = 1;

        Notes(String name) {
            this.name = name;
        }

        @Override
        public boolean isTraceEnabled() {
            return false;
        }

        @Override
        public boolean isDebugEnabled() {
            return false;
        }

        @Override
        public boolean isInfoEnabled() {
            return SHOWN.stream().anyMatch(name::startsWith);
        }

        @Override
        public boolean isWarnEnabled() {
            return isInfoEnabled();
        }

        @Override
        public boolean isErrorEnabled() {
            return isInfoEnabled();
        }

        @Override
        protected String getFullyQualifiedCallerName() {
            return name;
        }

        @Override
        protected void handleNormalizedLoggingCall(
                Level level, Marker marker, String pattern, Object[] arguments, @Nullable Throwable cause) {
            Console target = console;
            if (target != null) {
                target.note(
                        MessageFormatter.basicArrayFormat(pattern, arguments) + (cause == null ? "" : ": " + cause));
            }
        }
    }
}
