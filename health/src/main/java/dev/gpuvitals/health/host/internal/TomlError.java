package dev.gpuvitals.health.host.internal;

/** How containerd words a config that it cannot parse. What follows the file and the position may quote a secret. */
public final class TomlError {
    /** A pattern, to be matched in any case, that ends with the last of those two. */
    public static final String UP_TO_POSITION = "toml(?=: | from /| at row )(?:(?:: | from )"
            + "(?:/[\\w./-]+|\\(\\d+, \\d+\\)|line \\d+|failed to (?:load|unmarshal) toml)"
            + "| at row \\d+ column \\d+){0,6}+";

    private TomlError() {}
}
