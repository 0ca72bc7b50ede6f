package dev.gpuvitals.health.kernel;

/**
 * An event and the record that it came from.
 *
 * @param live whether it was written while the log was being followed
 */
public record KmsgEntry(KernelEvent event, KmsgRecord source, boolean live) {}
