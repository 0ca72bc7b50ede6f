package dev.gpuvitals.health.runtime.config;

import java.util.Optional;

/** What a runtime would make of its config files if it started now. */
public sealed interface Reading {

    /** It would not start, or would start without CRI. */
    record Refused(Problem problem) implements Reading {}

    /**
     * It would start.
     *
     * @param ignored why no NVIDIA handler is in effect although its files define one
     */
    record Loaded(Effective effective, Optional<Problem> ignored) implements Reading {}
}
