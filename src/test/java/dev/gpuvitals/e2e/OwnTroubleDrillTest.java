package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.simulated.SimulatedHost;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.KubeCluster;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The agent's output is not read, its log reader is stuck, or it is given the largest input that its limits allow. */
class OwnTroubleDrillTest {
    private static final String XID_79 = "NVRM: Xid (PCI:0000:ca:00): 79, GPU has fallen off the bus.";
    private static final int PIPE_BYTES = 64 << 10;
    private static final int MEBIBYTE = 1 << 20;
    private static final int MOST_SAMPLES = 1 << 20;

    /** The made-up host has no runtime to answer. */
    private static final String NO_RUNTIME = "--disable-checks=runtime-socket";

    @TempDir
    Path folder;

    private SimulatedHost host;
    private Path state;

    @BeforeEach
    void layOut() {
        host = SimulatedHost.at(folder.resolve("host")).build();
        state = folder.resolve("state");
    }

    @Test
    void withItsOutputFullItStillRaisesAFaultAndStops() throws IOException {
        Path fifo = folder.resolve("output");
        ChildProcess.run("mkfifo", fifo).orFail();
        try (RandomAccessFile unread = new RandomAccessFile(fifo.toFile(), "rw")) {
            unread.write(new byte[PIPE_BYTES]);
            ProcessBuilder command =
                    Agent.command("--source=none", "--host-root=" + host.root(), "--state-dir=" + state);
            command.command(ChildProcess.command("sh", "-c", "exec \"$@\" >\"$0\" 2>&1", fifo, command.command())
                    .command());
            try (Agent agent = Agent.start(command, Map.of())) {
                host.kmsg(DrillNode.xid(DrillNode.GPUS.get(0), 74, "NVLink: fatal error detected on link 3"));
                agent.eventually(() -> assertThat(agent.reasons()).contains("NvLinkError"));
                host.kmsg(XID_79);
                agent.eventually(() -> assertThat(agent.reasons()).contains("GpuFallenOffBus"));

                assertThat(agent.metrics()).contains("gpuvitals_log_lines_dropped_total");
                assertThat(agent.stop()).isZero();
            }
        }
    }

    @Test
    void aStuckLogReaderMakesTheNodeUnknownAndFailsTheProbe() throws IOException {
        KubeCluster cluster = KubeCluster.shared();
        String name = cluster.newNode();
        Shim shim = Shim.build(folder.resolve("shim"));
        try (ConditionHistory history = new ConditionHistory(cluster, name);
                Agent agent = Agent.start(
                        shim.variables(),
                        "--source=none",
                        "--host-root=" + host.root(),
                        "--state-dir=" + state,
                        "--kubeconfig=" + cluster.adminKubeconfig(),
                        "--node-name=" + name)) {
            agent.eventually(() ->
                    assertThat(history.of("GpuUnhealthy")).last().asString().startsWith("False"));
            Path log = new HostRoot(host.root()).resolve("/dev/kmsg");
            shim.block(log);
            Files.writeString(log, ""); // The reader opens a log again that has been cut.

            agent.eventually(() -> assertThat(agent.get("/health").body()).contains("reader of the kernel log"));
            assertThat(agent.get("/health").statusCode()).isEqualTo(503);
            agent.eventually(() ->
                    assertThat(history.of("GpuUnhealthy")).last().asString().startsWith("Unknown"));
            assertThat(agent.metrics()).contains("gpuvitals_health_last_round_timestamp_seconds");

            shim.unblock();
            agent.eventually(() ->
                    assertThat(history.of("GpuUnhealthy")).last().asString().startsWith("False"));
            assertThat(agent.get("/health").statusCode()).isEqualTo(200);
        }
    }

    @Test
    void theLargestRecordingIsServedWhole() throws IOException {
        host.kmsg(XID_79);
        try (Agent agent = Agent.on(host.root(), state, NO_RUNTIME)) {
            agent.eventually(() -> assertThat(agent.reasons()).contains("GpuFallenOffBus"));
            String id = Web.json(agent.port(), "/api/v1/incidents")
                    .at("/incidents/0/id")
                    .asText();
            writeLargestRecording(
                    Files.createDirectories(state.resolve("recordings")).resolve(id + ".rec.gz"));

            URI csv = URI.create("http://127.0.0.1:" + agent.port() + "/api/v1/incidents/" + id + "/recording.csv");
            try (BufferedReader rows = new BufferedReader(new InputStreamReader(
                    csv.toURL().openConnection(Proxy.NO_PROXY).getInputStream(), StandardCharsets.UTF_8))) {
                assertThat(rows.lines().count()).isEqualTo(1 + MOST_SAMPLES);
            }
            assertThat(Web.json(agent.port(), "/api/v1/incidents/" + id).at("/recording/series"))
                    .hasSize(32);
        }
    }

    @Test
    void aMebibyteOfTheSmallestEntriesIsRefusedAndTheAgentGoesOn() throws IOException {
        Path counters = Files.writeString(folder.resolve("counters.csv"), "DCGM_FI_DEV_GPU_TEMP, gauge, Heat\n");
        Path web = Files.writeString(folder.resolve("web.yaml"), "http_server_config: {}\n");
        try (Agent agent =
                Agent.on(host.root(), state, NO_RUNTIME, "--collectors=" + counters, "--web-config-file=" + web)) {
            Files.writeString(counters, "a\n".repeat(MEBIBYTE / 2));
            agent.eventually(() -> assertThat(agent.log()).contains("counters.csv:5001: more than the limit"));
            Files.writeString(counters, "#\n".repeat(MEBIBYTE / 2 - 20) + "DCGM_FI_DEV_SM_CLOCK, gauge, Clock\n");
            agent.eventually(() -> assertThat(agent.log()).contains("Reloaded " + counters));

            for (String list : List.of("- a\n".repeat(MEBIBYTE / 4), "\n[" + "{},".repeat(MEBIBYTE / 3 - 1) + "]")) {
                String before = agent.log();
                Files.writeString(web, list);
                agent.eventually(() -> assertThat(agent.log().substring(before.length()))
                        .contains("web.yaml:", "more than the limit"));
            }
            Files.writeString(web, "http_server_config: {}\n");
            agent.eventually(() -> assertThat(agent.get("/health").statusCode()).isEqualTo(200));
        }
    }

    /** Format 1, with values that do not compress. */
    private static void writeLargestRecording(Path file) throws IOException {
        Random random = new Random(1);
        try (DataOutputStream out =
                new DataOutputStream(new BufferedOutputStream(new GZIPOutputStream(Files.newOutputStream(file))))) {
            out.writeBytes("GVRC");
            out.writeInt(1);
            out.writeLong(0);
            out.writeByte(0);
            out.writeInt(32);
            for (int gpu = 0; gpu < 32; gpu++) {
                out.writeInt(gpu);
                out.writeInt(155);
                out.writeInt(MOST_SAMPLES / 32);
                for (int sample = 0; sample < MOST_SAMPLES / 32; sample++) {
                    out.writeInt(sample);
                    out.writeDouble(random.nextDouble(700));
                }
            }
        }
    }
}
