package dev.pubsub.mongo;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes shell examples from the manual, so that what is tested is what users copy. */
final class Manual {
    private Manual() {}

    /** The document in the first {@code call({...})} of a page. */
    static String argumentOf(String page, String call) throws IOException {
        Matcher example = Pattern.compile("(?s)" + Pattern.quote(call) + "\\((\\{.*?})\\)")
                .matcher(Files.readString(Path.of("..", "docs", page)));
        assertThat(example.find()).as("%s has an example of %s", page, call).isTrue();
        return example.group(1);
    }
}
