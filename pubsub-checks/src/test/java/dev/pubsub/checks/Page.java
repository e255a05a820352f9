package dev.pubsub.checks;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A page of the manual, and what is wrong with it. */
record Page(Path file) {
    private static final Pattern JAVA_BLOCK = Pattern.compile(
            "(?:<!-- snippet: (?<source>\\S+) -->\\s*)?^ *```java *\\R(?<code>.*?)^ *```",
            Pattern.DOTALL | Pattern.MULTILINE);
    private static final Pattern BLOCK = Pattern.compile("```.*?```", Pattern.DOTALL);
    private static final Pattern LINK =
            Pattern.compile("]\\((?![a-z]+:)(?<path>[^)#\\s]*)(?:#(?<anchor>[^)\\s]+))?\\)");

    /** Each Java block must be a run of lines in the source file that it names. */
    List<String> wrongSnippets(List<Path> sources) {
        List<String> problems = new ArrayList<>();
        Matcher block = JAVA_BLOCK.matcher(Repository.read(file));
        while (block.find()) {
            String source = block.group("source");
            String code = essentials(block.group("code"));
            if (source == null) {
                problems.add("no <!-- snippet: File.java --> line before:" + code);
            } else if (sources.stream()
                    .filter(path -> path.endsWith(source))
                    .noneMatch(path -> essentials(Repository.read(path)).contains(code))) {
                problems.add("no " + source + " has these lines, one after the other:" + code);
            }
        }
        return problems;
    }

    List<String> brokenLinks() {
        List<String> problems = new ArrayList<>();
        Matcher link = LINK.matcher(prose().replaceAll("`[^`]*`", ""));
        while (link.find()) {
            Path target = link.group("path").isEmpty() ? file : file.resolveSibling(link.group("path"));
            String anchor = link.group("anchor");
            if (!Files.exists(target)
                    || (anchor != null && !new Page(target).anchors().contains(anchor))) {
                problems.add(link.group().substring(1));
            }
        }
        return problems;
    }

    private List<String> anchors() {
        return prose().lines()
                .filter(line -> line.startsWith("#"))
                .map(heading -> heading.replaceAll("^#+ |[^\\p{L}\\p{N} _-]", ""))
                .map(words -> words.toLowerCase(Locale.ROOT).replace(' ', '-'))
                .toList();
    }

    private String prose() {
        return BLOCK.matcher(Repository.read(file)).replaceAll("");
    }

    private static String essentials(String code) {
        return code.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("import "))
                .collect(joining("\n", "\n", "\n"));
    }

    @Override
    public String toString() {
        return file.getFileName().toString();
    }
}
