package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.e2e.DrillNode.Fault;
import dev.gpuvitals.health.operator.Stage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The worker, its libraries and the driver fail in every way, under one agent that is never restarted. */
class WorkerDrillTest {
    @TempDir
    Path folder;

    @Test
    void outlivesItsWorkerAndItsDriver() throws IOException {
        try (DrillNode node = new DrillNode(folder)) {
            node.host.driver().unload();
            node.host.files().touch(Stage.FOLDER, Instant.now()); // The GPU Operator is at work.
            try (Agent agent = node.start("--source=dcgm")) {
                WorkerView worker = new WorkerView(agent);
                try (Sentry sentry = new Sentry(agent)) {
                    comesLate(node, worker, sentry);
                    for (int round = 0; round < Drills.times(1, 5); round++) {
                        misbehaves(node, worker, sentry);
                    }
                    returnsAsAnotherVersion(node, worker, sentry);
                    losesAGpu(node, worker, sentry);
                }
                assertThat(agent.log()).contains("libdcgm is not on", "SIGSEGV", "garbage", "did not answer");

                ProcessHandle last = worker.awaitProcess();
                assertThat(agent.stop()).isZero();
                WorkerView.awaitGone(last);
            }
        }
    }

    @Test
    void outlivesItsEngineAndTakesAFrozenWorkerAlongWhenKilled() throws IOException {
        try (DrillNode node = new DrillNode(folder).withLibraries();
                Agent agent = node.start("--source=dcgm", "--remote-hostengine-info=" + folder.resolve("engine"))) {
            WorkerView worker = new WorkerView(agent);
            try (Sentry sentry = new Sentry(agent)) {
                worker.awaitReadings(8);
                for (String fault : List.of("engine dead", "engine frozen")) {
                    node.dcgm.control(fault);
                    worker.awaitDown("engine-unreachable", "");
                    sentry.expect(node.logFault());
                    node.dcgm.control();
                    worker.awaitReadings(8);
                }
                sentry.awaitRecovery();
            }

            ProcessHandle last = worker.awaitProcess();
            WorkerView.freeze(last);
            try {
                agent.process().signal("KILL");
                WorkerView.awaitGone(last);
            } finally {
                last.destroyForcibly();
            }
        }
    }

    private static void comesLate(DrillNode node, WorkerView worker, Sentry sentry) {
        worker.awaitDown("no-library", "libdcgm");
        sentry.expect(node.logFault());
        node.withLibraries();
        worker.awaitDown("no-driver", "no nvidia module");
        node.host.driver().load();
        worker.awaitReadings(8);
        sentry.awaitRecovery();
    }

    private static void misbehaves(DrillNode node, WorkerView worker, Sentry sentry) {
        node.dcgm.control("fault segfault");
        worker.awaitDown("failed", "SIGSEGV");
        sentry.expect(node.logFault());
        for (int crash = 0; crash < Drills.times(1, 4); crash++) {
            WorkerView.awaitGone(worker.awaitProcess());
        }
        node.dcgm.control("fault garbage");
        worker.awaitDown("failed", "garbage");
        node.dcgm.control();
        worker.awaitReadings(8);

        node.dcgm.control("fault hang");
        worker.awaitDown("driver-hung", "did not answer");
        node.dcgm.control();
        sentry.expect(node.logFault());
        worker.awaitReadings(8);
        sentry.awaitRecovery();
    }

    private static void returnsAsAnotherVersion(DrillNode node, WorkerView worker, Sentry sentry) {
        String next = "570.86.15";
        node.host.driver().unload();
        worker.awaitDown("no-driver", "nvidia module");
        sentry.expect(node.logFault());

        node.dcgm.control("driver " + next);
        node.host.driver().libraries(next);
        node.host.driver().load();
        node.host.files().write("/sys/module/nvidia/version", next + "\n");
        worker.agent()
                .eventually(() -> assertThat(worker.agent().metrics())
                        .contains(WorkerView.READING, next)
                        .doesNotContain(DrillNode.DRIVER));
        sentry.awaitRecovery();
    }

    private static void losesAGpu(DrillNode node, WorkerView worker, Sentry sentry) {
        sentry.excuse("GpuFallenOffBus");
        node.dcgm.control("lost 3");
        sentry.expect(new Fault("GpuFallenOffBus", DrillNode.GPUS.get(3).toString()));
        worker.awaitReadings(7);
        assertThat(worker.agent().condition("GpuUnhealthy")).isEqualTo("True GpuFallenOffBus");
        assertThat(worker.agent().metrics()).containsPattern("gpuvitals_gpu_up\\{.*gpu=\"3\".*} 0");
    }
}
