package dev.gpuvitals.health.journal;

import dev.gpuvitals.health.model.Finding;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The life of one warning or critical finding.
 *
 * @param id digits and dashes, so it is safe as a file name
 * @param finding as it last stood
 * @param resolution why it closed
 */
public record Incident(
        String id,
        Finding finding,
        Instant opened,
        @Nullable Instant closed,
        @Nullable String resolution) {

    public boolean isOpen() {
        return closed == null;
    }
}
