package dev.gpuvitals.exporter.window;

import static dev.gpuvitals.exporter.sample.Samples.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.model.PciAddress;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class XidTallyTest {
    private static final PciAddress GPU = new PciAddress(0, 0x1a, 0);

    private final XidTally xids = new XidTally(Duration.ofSeconds(60));

    @Test
    void theWindowForgetsAndTheTotalDoesNot() {
        xids.count(GPU, 13, "application", Instant.ofEpochSecond(1), 0);
        xids.count(GPU, 13, "application", Instant.ofEpochSecond(41), 40 * SECOND);
        assertThat(xids.counts(GPU, 70 * SECOND))
                .containsExactly(new XidTally.Count(13, 2, 1, Instant.ofEpochSecond(41)));
    }

    @Test
    void anXidFromBeforeTheStartIsDatedButNotCounted() {
        xids.recall(GPU, 79, Instant.EPOCH);
        assertThat(xids.counts(GPU, 0)).containsExactly(new XidTally.Count(79, 0, 0, Instant.EPOCH));
        assertThat(xids.last(GPU)).isEmpty();
    }

    @Test
    void aStormOfCodesKeepsTheNewestAndTheWholeTotal() {
        for (int code = 0; code < 1000; code++) {
            xids.count(GPU, code, "other", Instant.ofEpochSecond(code), 0);
        }
        assertThat(xids.counts(GPU, 0))
                .hasSize(64)
                .last()
                .extracting(XidTally.Count::code)
                .isEqualTo(999);
        assertThat(xids.total(GPU, "other")).isEqualTo(1000);
    }
}
