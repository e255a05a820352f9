package dev.pubsub.spi;

/**
 * Topics that a node wants. Core matches globs itself, so an adapter sees only literal text.
 *
 * @param text a topic, or the start of topics; a prefix may be empty
 * @param prefix whether every topic that starts with the text is wanted
 */
public record Interest(String text, boolean prefix) {

    /** What a {@link RefusedException} calls it: a glob, in which a star stands for what follows a prefix. */
    public String name() {
        return text.replaceAll("[*?\\\\]", "\\\\$0") + (prefix ? "*" : "");
    }

    /** Whether the topic is wanted. */
    public boolean matches(String topic) {
        return prefix ? topic.startsWith(text) : topic.equals(text);
    }
}
