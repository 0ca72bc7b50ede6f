package dev.gpuvitals.exporter.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.sample.SamplingPlan;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DemandPolicyTest {
    private static final long SECOND = 1_000_000_000;
    private static final SamplingPlan PLAN = new SamplingPlan(
            Duration.ofSeconds(1),
            Map.of(),
            Duration.ofMillis(100),
            List.of(100),
            false,
            false,
            false,
            Set.of(100, 101));

    private final DemandPolicy policy = new DemandPolicy();

    @Test
    void thePollsStandInForALaneThatFallsBehind() {
        assertThat(policy.onDemand(PLAN, true, 0)).containsOnly(100, 101);
        assertThat(policy.onDemand(PLAN, false, 0)).containsOnly(101);
    }

    @Test
    void aDriverThatStaysSlowIsNeverReadOnDemand() {
        policy.polled(0, SECOND);
        assertThat(policy.onDemand(PLAN, true, SECOND)).hasSize(2);
        for (long second = 2; second < 1000; second++) {
            policy.polled((second - 1) * SECOND, second * SECOND);
            assertThat(policy.onDemand(PLAN, true, second * SECOND)).isEmpty();
        }
    }

    @Test
    void twoSlowAnswersInARowBringSteadyReadingForAWhile() {
        policy.answered(0, SECOND);
        policy.answered(SECOND, SECOND);
        policy.answered(SECOND, 2 * SECOND);
        assertThat(policy.onDemand(PLAN, true, 2 * SECOND)).hasSize(2);
        policy.answered(2 * SECOND, 3 * SECOND);
        assertThat(policy.onDemand(PLAN, true, 300 * SECOND)).isEmpty();
        assertThat(policy.onDemand(PLAN, true, 304 * SECOND)).hasSize(2);
    }
}
