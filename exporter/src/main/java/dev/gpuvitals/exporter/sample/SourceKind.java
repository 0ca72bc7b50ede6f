package dev.gpuvitals.exporter.sample;

import java.util.Locale;

/** The values of {@code --source}. */
public enum SourceKind {
    AUTO,
    DCGM,
    NVML,
    DEMO,
    NONE;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
