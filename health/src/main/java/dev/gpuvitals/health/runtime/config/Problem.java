package dev.gpuvitals.health.runtime.config;

/**
 * Something wrong in a config. Configs hold passwords, so it names keys, handlers and paths and quotes no other value.
 *
 * @param what a clause that says what is wrong
 * @param edit a clause that says what to change
 */
public record Problem(Place place, String what, String edit) {}
