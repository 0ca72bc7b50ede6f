package dev.gpuvitals.exporter.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.Source;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DriverLeaseTest {
    private static final Optional<String> UPGRADE = Optional.of("the driver is being upgraded");

    @TempDir
    Path state;

    private boolean held = true;
    private boolean stuck;
    private long nanos;

    @Test
    void aPauseEndsByItself() {
        DriverLease lease = lease();
        assertThat(lease.pause(Duration.ofMinutes(1)).done()).isTrue();
        nanos = Duration.ofSeconds(59).toNanos();
        lease.update(Optional.empty());
        assertThat(held).isFalse();
        nanos = Duration.ofSeconds(60).toNanos();
        lease.update(Optional.empty());
        assertThat(held).isTrue();
    }

    @Test
    void aPauseOutlivesARestartAndAResumeDoesToo() {
        lease().pause(Duration.ofMinutes(10));
        held = true;
        DriverLease restarted = lease();
        restarted.update(Optional.empty());
        assertThat(held).isFalse();
        restarted.resume();
        lease().update(Optional.empty());
        assertThat(held).isTrue();
    }

    @Test
    void resumeDoesNotTakeTheDriverFromAnUpgrade() {
        DriverLease lease = lease();
        lease.update(UPGRADE);
        assertThat(lease.resume().text()).contains("the driver is being upgraded");
        assertThat(held).isFalse();
        lease.update(Optional.empty());
        assertThat(held).isTrue();
    }

    @Test
    void aWorkerThatCannotBeStoppedIsReported() {
        stuck = true;
        assertThat(lease().pause(Duration.ofMinutes(1)).done()).isFalse();
    }

    private DriverLease lease() {
        return new DriverLease(new Driver(), Optional.of(state), Clock.systemUTC(), () -> nanos);
    }

    private final class Driver implements Source {
        @Override
        public boolean release(String why, Duration deadline) {
            held = stuck;
            return !stuck;
        }

        @Override
        public void reclaim() {
            held = true;
        }

        @Override
        public void start(SamplingPlan plan, SampleSink sink) {}

        @Override
        public void replan(SamplingPlan plan) {}

        @Override
        public void close() {}
    }
}
