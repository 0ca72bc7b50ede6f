package dev.gpuvitals.health.log.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZonedDateTime;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BootTimesTest {
    private static final ZonedDateTime TODAY = ZonedDateTime.parse("2026-03-01T00:00:00Z");
    private static final List<String> PREFIXES = List.of(
            "[ 8812.311234] ",
            "[    0.000000] ",
            "[123456789.999999] ",
            "4,910,8812311234,-;",
            "191,123456789012345678,123456789012345678,-;");
    private static final String SIGNS = "0189 .,;-[]:Tc";

    @Test
    void whatItReadsIsWhatTheClocksPatternsRead() {
        assertThat(PREFIXES).allMatch(prefix -> BootTimes.micros(prefix) >= 0);
        Random random = new Random(1);
        int read = 0;
        for (int round = 0; round < 20_000; round++) {
            StringBuilder prefix = new StringBuilder(PREFIXES.get(random.nextInt(PREFIXES.size())));
            for (int edits = random.nextInt(4); edits > 0; edits--) {
                int at = random.nextInt(prefix.length());
                int sign = random.nextInt(SIGNS.length());
                prefix.replace(at, at + random.nextInt(2), SIGNS.substring(sign, sign + random.nextInt(2)));
            }
            long micros = BootTimes.micros(prefix.toString());
            if (micros >= 0) {
                // A space in front leaves the prefix to the patterns.
                assertThat(BootTimes.micros(" " + prefix)).isNegative();
                assertThat(new LogClock(TODAY).read(" " + prefix).micros())
                        .as("%s", prefix)
                        .isEqualTo(micros);
                read++;
            }
        }
        assertThat(read).isBetween(5_000, 15_000);
    }
}
