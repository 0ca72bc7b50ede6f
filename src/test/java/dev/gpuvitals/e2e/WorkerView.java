package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpuvitals.health.testing.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.awaitility.Awaitility;

/** An agent's worker, as it shows from outside. */
record WorkerView(Agent agent) {
    static final String READING = "DCGM_FI_DEV_GPU_TEMP{";

    List<ProcessHandle> processes() {
        return agent.process()
                .handle()
                .children()
                .filter(child -> commandLine(child).contains("WorkerMain"))
                .toList();
    }

    ProcessHandle awaitProcess() {
        AtomicReference<ProcessHandle> found = new AtomicReference<>();
        agent.eventually(() -> assertThat(processes()).singleElement().satisfies(found::set));
        return found.get();
    }

    void awaitReadings(int gpus) {
        agent.eventually(() -> assertThat(agent.metrics().lines())
                .filteredOn(line -> line.startsWith(READING))
                .hasSize(gpus));
    }

    /** Waits until the status gives this cause, and the page has no reading and says that the source is down. */
    void awaitDown(String cause, String detail) {
        agent.eventually(() -> {
            JsonNode source = agent.status().path("source");
            assertThat(source.path("cause").asText()).isEqualTo(cause);
            assertThat(source.path("detail").asText()).contains(detail);
            assertThat(agent.metrics())
                    .containsPattern("gpuvitals_source_up\\{.*} 0")
                    .doesNotContain(READING);
        });
    }

    /** A zombie counts as gone: in a container, nothing may reap an orphan. */
    static void awaitGone(ProcessHandle worker) {
        Awaitility.await()
                .atMost(ChildProcess.PATIENCE)
                .until(() -> commandLine(worker).isEmpty());
    }

    static void freeze(ProcessHandle worker) {
        ChildProcess.run("sh", "-c", "kill -s STOP $0", worker.pid()).orFail();
    }

    private static String commandLine(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid(), "cmdline"));
        } catch (IOException gone) {
            return "";
        }
    }
}
