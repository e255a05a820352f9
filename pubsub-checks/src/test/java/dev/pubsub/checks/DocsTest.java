package dev.pubsub.checks;

import static dev.pubsub.checks.Repository.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DocsTest {
    private static final List<Path> SOURCES = Repository.modules().stream()
            .flatMap(module -> Repository.files(module.resolve("src"), Integer.MAX_VALUE, ".java").stream())
            .toList();

    static Stream<Page> pages() {
        return Stream.of(ROOT, ROOT.resolve("docs"))
                .flatMap(folder -> Repository.files(folder, 1, ".md").stream())
                .map(Page::new);
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyJavaBlockIsCodeThatTheBuildCompiles(Page page) {
        assertThat(page.wrongSnippets(SOURCES)).as("snippets of %s", page).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyRelativeLinkResolves(Page page) {
        assertThat(page.brokenLinks()).as("links of %s", page).isEmpty();
    }

    @Test
    void theChecksFindWhatIsWrongAndNothingElse(@TempDir Path folder) throws IOException {
        Path source = Files.writeString(folder.resolve("A.java"), "  one();\n\n  two();\n  three();\n");
        Page page = new Page(Files.writeString(folder.resolve("page.md"), """
                # A `title`, here
                [fine](A.java) [fine](#a-title-here) [fine](https://example.org) [bad](gone.md) [bad](page.md#gone)
                <!-- snippet: A.java -->
                ```java
                one();
                two();
                ```
                <!-- snippet: A.java -->
                ```java
                one();
                three();
                ```
                ```java
                one();
                ```
                """));

        assertThat(page.brokenLinks()).containsExactly("(gone.md)", "(page.md#gone)");
        assertThat(page.wrongSnippets(List.of(source)))
                .satisfiesExactly(
                        first -> assertThat(first).contains("three();"),
                        second -> assertThat(second).startsWith("no <!-- snippet"));
    }
}
