package dev.gpuvitals.exporter.source.dcgm;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.gpuvitals.bindings.dcgm.Dcgm;
import dev.gpuvitals.bindings.dcgm.DcgmDouble;
import dev.gpuvitals.bindings.dcgm.DcgmLogLevel;
import dev.gpuvitals.exporter.pipe.FrameWriter;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import java.io.ByteArrayOutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AllocationTest {
    @Test
    void aSampleReachesThePipeWithoutAllocation(@TempDir Path folder) throws Exception {
        Duration tick = Duration.ofMillis(1);
        ByteArrayOutputStream pipe = new ByteArrayOutputStream(4 << 20);
        String library =
                DcgmDouble.build(folder, DcgmDouble.Release.V4_6).library().toString();
        Dcgm dcgm = Dcgm.embed(library, DcgmLogLevel.NONE);
        try (var sampler = new DcgmSampler(
                dcgm, new FrameWriter(pipe), Duration.ofHours(1), gpu -> false, () -> 0, InstantSource.system())) {
            sampler.plan(new SamplingPlan(
                    tick, Map.of(1, tick, 150, tick, 155, tick, 200, tick), Duration.ZERO, List.of(), false, false));
            sampler.poll();
            sampler.poll();
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long before = threads.getCurrentThreadAllocatedBytes();
            int polls = 0;
            for (; pipe.size() < 100_000; polls++) {
                sampler.poll();
            }
            // The JVM itself allocates a little as it links and compiles. Any object is 16 bytes or more.
            assertThat((threads.getCurrentThreadAllocatedBytes() - before) / polls)
                    .isLessThan(16);
        }
    }
}
