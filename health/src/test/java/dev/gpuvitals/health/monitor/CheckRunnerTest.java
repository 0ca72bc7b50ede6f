package dev.gpuvitals.health.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.CheckSettings;
import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.thread.internal.Runner;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckRunnerTest {
    @Test
    void aDroppedCheckThatNeverReturnsKeepsNoOtherFromRunning(@TempDir Path root) throws InterruptedException {
        Observation node = new Observation(
                new HostRoot(root),
                Instant.EPOCH,
                Observation.Mode.CONTINUOUS,
                CheckSettings.DEFAULTS,
                Telemetry.OFF,
                ClusterFacts.NONE);
        Semaphore begun = new Semaphore(0);
        Semaphore mayEnd = new Semaphore(0);
        try (CheckRunner runner = new CheckRunner(new Runner(), false, () -> {})) {
            for (String name : List.of("first", "second")) {
                runner.use(List.of(new Stuck(name, begun, mayEnd)));
                runner.collect(0, (check, outcome) -> {});
                runner.launch(0, () -> node);
                assertThat(begun.tryAcquire(10, TimeUnit.SECONDS)).as(name).isTrue();
            }
        } finally {
            mayEnd.release(2);
        }
    }

    private record Stuck(String name, Semaphore begun, Semaphore mayEnd) implements Check {
        @Override
        public Spec spec() {
            return new Spec(name, ConditionType.GPU, Duration.ofSeconds(5), Duration.ZERO);
        }

        @Override
        public Outcome run(Observation node) {
            begun.release();
            mayEnd.acquireUninterruptibly();
            return new Outcome.Passed("it returned");
        }
    }
}
