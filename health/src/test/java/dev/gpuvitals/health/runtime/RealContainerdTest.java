package dev.gpuvitals.health.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.model.Action;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.rpc.internal.GrpcClient;
import dev.gpuvitals.health.rpc.internal.GrpcRequest;
import dev.gpuvitals.health.runtime.wire.StatusResponse;
import dev.gpuvitals.health.service.internal.Journalctl;
import dev.gpuvitals.health.simulated.SimulatedProcesses;
import dev.gpuvitals.health.testing.ChildProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RealContainerdTest {
    private static final String CONFIG = SimulatedProcesses.CONTAINERD_CONFIG;

    @TempDir
    Path folder;

    private RuntimeRig rig;
    private RealContainerd containerd;

    @BeforeEach
    void layOut() throws IOException {
        rig = new RuntimeRig(folder);
        rig.use(new GrpcCriProbe(), Journalctl.SYSTEM);
        containerd = RealContainerd.under(folder);
    }

    @AfterEach
    void stop() throws IOException {
        rig.close();
        if (containerd != null) {
            containerd.close();
        }
    }

    @Test
    void aFreezeIsRaisedAfterTheGraceAndClears() throws IOException {
        start();
        assertThat(rig.run("runtime-config").toString()).contains("Passed", "default runtime nvidia");

        containerd.freeze();
        rig.grace = Duration.ofSeconds(3);
        rig.skip(3);
        assertThat(RuntimeRig.finding(rig.run("runtime-socket"), Reason.RUNTIME_UNREACHABLE)
                        .evidence()
                        .get(0))
                .contains("time out");

        containerd.thaw();
        awaitAnswer();
    }

    @Test
    void oneRestartRaisesNothingAndAKillLoopDoes() throws IOException {
        start();
        rig.skip(120);
        containerd.stop();
        start();
        assertThat(rig.run("runtime-restarts")).isInstanceOf(Outcome.Passed.class);

        for (int kills = 0; kills < 2; kills++) {
            containerd.kill();
            assertThat(rig.probeFor(2)).isInstanceOf(Outcome.Passed.class);
            start();
        }
        assertThat(RuntimeRig.finding(rig.run("runtime-restarts"), Reason.RUNTIME_RESTART_LOOP)
                        .message())
                .contains("3 times");

        rig.probeFor(62);
        assertThat(rig.run("runtime-restarts")).isInstanceOf(Outcome.Passed.class);
    }

    @Test
    void aQuotedVersionIsAWarningUntilItStopsContainerd() throws IOException {
        start();
        containerd.configure(CONFIG.replace("version = 2", "version = \"2\""));
        rig.host
                .files()
                .touch(SimulatedProcesses.CONTAINERD_CONFIG_FILE, Instant.now().plusSeconds(1));
        assertThat(config(Reason.RUNTIME_CONFIG_INVALID).severity()).isEqualTo(Severity.WARNING);

        containerd.stop();
        assertThat(containerd.startAndExit().exitCode()).isEqualTo(1);
        rig.probeFor(2);
        Finding finding = config(Reason.RUNTIME_CONFIG_INVALID);
        assertThat(finding.severity()).isEqualTo(Severity.CRITICAL);
        assertThat(finding.remedy()).contains("config.toml line 1", "version = 2");

        containerd.configure(CONFIG);
        start();
        assertThat(rig.run("runtime-config")).isInstanceOf(Outcome.Passed.class);
    }

    @Test
    void aMissingVersionIsIgnoredConfigUntilTheFixIsInForce() throws IOException {
        containerd.configure(CONFIG.replace("version = 2\n", ""));
        start();
        Finding finding = config(Reason.RUNTIME_CONFIG_IGNORED);
        assertThat(finding.remedy()).contains("add `version = 2`");
        assertThat(finding.action()).isEqualTo(Action.FIX_SOFTWARE);
        assertThat(finding.evidence()).contains("the running containerd reports default runtime runc, handlers [runc]");

        containerd.configure(CONFIG);
        rig.host
                .files()
                .touch(SimulatedProcesses.CONTAINERD_CONFIG_FILE, Instant.now().plusSeconds(1));
        Finding mended = config(Reason.RUNTIME_CONFIG_IGNORED);
        assertThat(mended.message()).contains("not in force");
        assertThat(mended.action()).isEqualTo(Action.RESTART_SERVICE);

        containerd.stop();
        start();
        assertThat(rig.run("runtime-config")).isInstanceOf(Outcome.Passed.class);
    }

    @Test
    void anUndefinedDefaultLeavesTheDaemonUpWithoutCri() throws IOException {
        containerd.configure(CONFIG.replace("name = \"nvidia\"", "name = \"gpu\""));
        containerd.start();
        rig.probeFor(22);

        assertThat(RuntimeRig.finding(rig.run("runtime-socket"), Reason.RUNTIME_UNREACHABLE)
                        .evidence()
                        .get(0))
                .contains("CRI plugin is not loaded");
        assertThat(config(Reason.RUNTIME_CONFIG_INVALID).remedy()).contains("line 4");
    }

    @Test
    void aSocketBeyondTheLengthLimitIsReached() throws IOException {
        start();
        Path deep = Files.createSymbolicLink(
                folder.resolve("d".repeat(120)), containerd.socket().getParent());

        for (Path socket : List.of(deep.resolve("containerd.sock"), Path.of("/proc/self/root" + containerd.socket()))) {
            try (CriProbe probe = new GrpcCriProbe()) {
                assertThat(probe.ask(socket)).isInstanceOf(CriProbe.Answer.class);
            }
        }
    }

    /** grpc-go opens its windows as it measures the connection, and pings to do so. */
    @Test
    void megabytesCrossBothWays() throws IOException {
        String name = "n".repeat(1_500_000);
        containerd.configure(
                "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\"]\nsandbox_image = \"" + name + "\"\n");
        start();
        // Verbose, and a field that containerd does not know.
        byte[] request = ByteBuffer.allocate(6 + (1 << 20))
                .put(new byte[] {8, 1, 122, -128, -128, 64})
                .array();

        try (GrpcClient client = GrpcClient.ofUnixSocket(containerd.socket(), 4 << 20)) {
            for (int i = 0; i < 3; i++) {
                StatusResponse status = client.call(
                        GrpcRequest.of("runtime.v1.RuntimeService/Status", request),
                        ChildProcess.PATIENCE,
                        StatusResponse::parseFrom);
                assertThat(status.getInfoOrThrow("config")).contains(name);
            }
        }
    }

    @Test
    void aRestartBetweenProbesIsNoSilence() throws IOException {
        try (CriProbe probe = new GrpcCriProbe()) {
            start();
            assertThat(probe.ask(containerd.socket())).isInstanceOf(CriProbe.Answer.class);
            containerd.kill();
            start();
            assertThat(probe.ask(containerd.socket())).isInstanceOf(CriProbe.Answer.class);
            containerd.kill();
            assertThat(probe.ask(containerd.socket())).isEqualTo(new CriProbe.Silence(CriProbe.Cause.REFUSED));
        }
    }

    private Finding config(Reason reason) throws IOException {
        return RuntimeRig.finding(rig.run("runtime-config"), reason);
    }

    private void start() throws IOException {
        containerd.start();
        rig.skip(2);
        awaitAnswer();
    }

    private void awaitAnswer() {
        await().atMost(ChildProcess.PATIENCE)
                .pollInSameThread()
                .until(() -> rig.run("runtime-socket").toString().contains("answers on"));
    }

    @Test
    void itsComplaintIsQuotedUpToThePosition() throws IOException {
        containerd.configure(CONFIG.replace("version = 2", "version = \"hunter2\""));
        assertThat(Excerpt.of(containerd.startAndExit().output().strip()))
                .contains("(1, 1)")
                .doesNotContain("hunter2");
    }
}
