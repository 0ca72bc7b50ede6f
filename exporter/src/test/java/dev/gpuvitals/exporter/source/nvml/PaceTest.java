package dev.gpuvitals.exporter.source.nvml;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PaceTest {
    private final Pace pace = new Pace(100);
    private long now;

    private void run(int rounds, double costMillis, long lateMillis) {
        for (int i = 0; i < rounds; i++) {
            now = pace.after(now, costMillis) + lateMillis;
        }
    }

    @Test
    void cheapRoundsDoNotDrift() {
        run(100, 2, 3);

        assertThat(now).isEqualTo(10_003);
        assertThat(pace.achievedMillis()).isEqualTo(100);
    }

    @Test
    void onePauseChangesNothing() {
        run(10, 2, 0);
        run(1, 900, 0);
        run(1, 2, 0);

        assertThat(pace.intervalMillis()).isEqualTo(100);
    }

    @Test
    void aSlowDriverSettlesAtAFifthOfTheTimeAndRecovers() {
        run(20, 70, 0);
        for (int i = 0; i < 50; i++) {
            run(1, 70, 0);
            assertThat(pace.achievedMillis()).isEqualTo(400);
        }

        run(20, 2, 0);
        assertThat(pace.achievedMillis()).isEqualTo(100);
    }

    @Test
    void itNeverStops() {
        run(100, 1e9, 0);

        assertThat(pace.intervalMillis()).isEqualTo(3200);
    }

    @Test
    void aStarvedThreadReportsWhatItAchieves() {
        run(60, 2, 150);

        assertThat(pace.intervalMillis()).isEqualTo(100);
        assertThat(pace.achievedMillis()).isBetween(190L, 210L);
    }
}
