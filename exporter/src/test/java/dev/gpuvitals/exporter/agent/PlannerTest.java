package dev.gpuvitals.exporter.agent;

import static dev.gpuvitals.bindings.field.FieldIds.CLOCKS_EVENT_REASONS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.counters.CounterList;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlannerTest {
    @Test
    void clockEventsAreSampledAsOftenAsTheirCountAndHealthNeed() {
        assertThat(plan(200, "DCGM_EXP_CLOCK_EVENTS_COUNT").fields().get(CLOCKS_EVENT_REASONS))
                .hasMillis(200);
        assertThat(plan(30_000, "DCGM_EXP_CLOCK_EVENTS_COUNT").fields().get(CLOCKS_EVENT_REASONS))
                .hasSeconds(1);
    }

    @Test
    void policiesAreAskedForOnlyWhenListed() {
        assertThat(plan(1000, "DCGM_EXP_FIELD_POLICY_THRESHOLD").policies()).isTrue();
        assertThat(plan(1000, "DCGM_EXP_SYSTEM_HEALTH_STATUS").policies()).isFalse();
    }

    @Test
    void onlyWhatNoCheckOrWindowNeedsIsReadOnDemand() {
        CounterList list = CounterList.parse("t", """
DCGM_FI_DEV_GPU_TEMP,gauge
DCGM_FI_DEV_ROW_REMAP_FAILURE,gauge
DCGM_FI_DEV_MEM_CLOCK,gauge
DCGM_FI_DEV_SM_CLOCK,gauge
DCGM_FI_DEV_POWER_USAGE,gauge""");
        Duration second = Duration.ofSeconds(1);
        Duration fast = Duration.ofMillis(100);
        assertThat(new Planner(second, fast, List.of(100), false, true)
                        .planFor(list)
                        .onDemand())
                .containsOnly(100, 101);
        assertThat(new Planner(second, Duration.ZERO, List.of(100), false, true)
                        .planFor(list)
                        .onDemand())
                .containsOnly(101);
        assertThat(new Planner(second, fast, List.of(100), false, false)
                        .planFor(list)
                        .onDemand())
                .isEmpty();
    }

    private static SamplingPlan plan(int millis, String name) {
        return new Planner(Duration.ofMillis(millis), Duration.ZERO, List.of(), false, false)
                .planFor(CounterList.parse("t", name + ",gauge"));
    }
}
