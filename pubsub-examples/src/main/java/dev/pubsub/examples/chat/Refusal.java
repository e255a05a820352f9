package dev.pubsub.examples.chat;

/** Ends a request with an HTTP status and a line of text. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int status;

    Refusal(int status, String reason) {
        super(reason);
        this.status = status;
    }
}
