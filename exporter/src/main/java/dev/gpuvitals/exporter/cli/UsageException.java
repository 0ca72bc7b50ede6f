package dev.gpuvitals.exporter.cli;

/** The user's input is wrong. The message names the flag, file or line, and is printed without a stack trace. */
public final class UsageException extends RuntimeException {
    public UsageException(String message) {
        super(message);
    }

    public UsageException(String message, Throwable cause) {
        super(message, cause);
    }
}
