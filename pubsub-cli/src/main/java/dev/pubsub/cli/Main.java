package dev.pubsub.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pubsub.PubSubException;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses the arguments, runs a subcommand, and turns whatever goes wrong into one line and an exit code. */
@Command(
        name = "pubsub",
        synopsisSubcommandLabel = "COMMAND",
        description = "Sends and receives topic messages through Redis or MongoDB.%n",
        footer = {
            "%nTry it:",
            "  pubsub demo                                    needs no server",
            "  pubsub sub news --url redis://localhost        in one terminal",
            "  pubsub pub news hello --url redis://localhost  in another",
            "%nEach command has its own --help. Data goes to stdout and the rest to stderr.",
            "The exit code is 0, 1 on failure, or 2 on misuse."
        })
final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private Main() {}

    public static void main(String[] args) {
        Console console = new Console(List.of(args));
        int code = run(console, args);
        // After a signal the JVM is already on its way out, with that signal's code.
        if (!console.isMuted()) {
            System.exit(code);
        }
    }

    static int run(Console console, String... args) {
        LibraryLog.install(console);
        try {
            checkDecoded(args);
            CommandLine parser = parser(console, args);
            CommandLine.ParseResult parsed = parser.parseArgs(withHelpAsOption(args));
            if (CommandLine.printHelpIfRequested(parsed)) {
                return ExitCode.OK;
            }
            if (!parsed.hasSubcommand()) {
                parser.usage(new PrintWriter(System.err, true, UTF_8));
                return ExitCode.USAGE;
            }
            ((Runnable) parsed.subcommand().commandSpec().userObject()).run();
            console.flush();
            return ExitCode.OK;
        } catch (Console.ReaderGone e) {
            return ExitCode.OK;
        } catch (ParameterException e) {
            String command = e.getCommandLine().getCommandSpec().qualifiedName();
            console.error(describe(e) + " (see '" + command + " --help')");
            return ExitCode.USAGE;
        } catch (Misuse e) {
            console.error(String.valueOf(e.getMessage()));
            return ExitCode.USAGE;
        } catch (RuntimeException | OutOfMemoryError e) {
            String text = e instanceof PubSubException ? String.valueOf(e.getMessage()) : e.toString();
            // The MongoDB driver follows the server's reason with the whole reply, which says it again.
            console.error(text.replaceFirst("(?s) The full response is \\{.*", ""));
            return ExitCode.SOFTWARE;
        }
    }

    private static CommandLine parser(Console console, String[] args) {
        List<Runnable> all = List.of(
                new Demo(console),
                new Pub(console),
                new Sub(console),
                new Who(console),
                new Clients(console),
                new Watch(console),
                new Relay(console));
        // Picocli reflects on every subcommand that it is given, which is much of the time to start.
        List<Runnable> named = all.stream()
                .filter(command -> args.length > 0
                        && args[0].equalsIgnoreCase(command.getClass().getSimpleName()))
                .toList();
        CommandLine parser = new CommandLine(new Main());
        (named.isEmpty() ? all : named).forEach(parser::addSubcommand);
        // A message such as "@ada" is text, not a file of arguments.
        parser.setExpandAtFiles(false);
        // Nor is "-hello" a call for help, which would exit with 0 and send nothing.
        parser.setPosixClusteredShortOptionsAllowed(false);
        String release = Main.class.getPackage().getImplementationVersion();
        parser.getCommandSpec().version("pubsub " + Objects.requireNonNullElse(release, "(not packaged)"));
        return parser;
    }

    /** {@code help sub} means {@code sub --help}. */
    private static String[] withHelpAsOption(String[] args) {
        return args.length > 0 && args[0].equals("help")
                ? Stream.concat(Arrays.stream(args).skip(1), Stream.of("--help"))
                        .toArray(String[]::new)
                : args;
    }

    /** The JVM has already replaced what it could not decode, and such a topic would silently be another one. */
    private static void checkDecoded(String[] args) {
        if (Arrays.stream(args).anyMatch(arg -> arg.indexOf('\uFFFD') >= 0)) {
            throw new Misuse("An argument is not text in this locale: use UTF-8, as with LC_ALL=C.UTF-8");
        }
    }

    /** Picocli would repeat every argument that it could not place, and one of those may be a password. */
    private static String describe(ParameterException error) {
        if (!(error instanceof UnmatchedArgumentException unmatched)
                || unmatched.getUnmatched().isEmpty()) {
            return String.valueOf(error.getMessage());
        }
        String first = unmatched.getUnmatched().get(0);
        boolean atTop = error.getCommandLine().getParent() == null;
        if (first.startsWith("-")) {
            String option = first.replaceFirst("(?s)^(--[\\w-]*|-.?).*", "$1");
            return "Unknown option '" + option + "'"
                    + (atTop ? ": options go after the command" : ": if it is text, put -- before it");
        }
        if (atTop) {
            return "Unknown command" + (first.matches("[\\w-]+") ? " '" + first + "'" : "");
        }
        return "Too many arguments: quote text that has spaces or a *, and give a server with --url";
    }
}
