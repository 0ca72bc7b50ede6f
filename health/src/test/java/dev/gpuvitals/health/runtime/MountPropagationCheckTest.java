package dev.gpuvitals.health.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.simulated.SimulatedProcesses;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MountPropagationCheckTest {
    private static final int PID = SimulatedProcesses.CONTAINERD_PID;

    @TempDir
    Path folder;

    private RuntimeRig rig;

    @BeforeEach
    void layOut() {
        rig = new RuntimeRig(folder);
    }

    @Test
    void aSlaveMountIsRaisedUntilItIsSharedToo() throws IOException {
        rig.host.processes().mounts(PID, "master:5");
        Finding finding = RuntimeRig.finding(run(), Reason.MOUNT_NOT_SHARED);
        assertThat(finding.message()).startsWith("/run is not a shared mount").contains("containerd (pid 1342)");
        assertThat(finding.remedy()).contains("nsenter -t 1342 -m mount --make-rshared /run", "MountFlags");

        rig.host.processes().mounts(PID, "shared:9 master:5");
        assertThat(run()).isInstanceOf(Outcome.Passed.class);
    }

    @Test
    void onlyTheRuntimesNamespaceUnderTheOperatorMatters() throws IOException {
        rig.host.processes().mounts(1, "");
        assertThat(run()).isInstanceOf(Outcome.Passed.class);

        rig.host.processes().mounts(PID, "");
        rig.host.operator().remove();
        assertThat(run()).isInstanceOf(Outcome.Skipped.class);
    }

    @Test
    void theRemedyCuresARealPrivateMount() throws IOException {
        Path unshare = TestServers.require("unshare");
        assumeTrue(ChildProcess.run(unshare, "-m", "true").exitCode() == 0, "a mount namespace needs CAP_SYS_ADMIN");
        try (ChildProcess daemon = ChildProcess.start(
                unshare, "-m", "sh", "-c", "mount -n -t tmpfs none /run && echo up && exec sleep 600")) {
            daemon.awaitUntil("the mount", () -> daemon.log().contains("up"));
            long pid = daemon.handle().pid();
            Path mountinfo = Path.of("/proc/" + pid + "/mountinfo");

            rig.host.files().write("/proc/" + PID + "/mountinfo", Files.readAllBytes(mountinfo));
            String command =
                    RuntimeRig.finding(run(), Reason.MOUNT_NOT_SHARED).remedy().split("`", -1)[1];
            assertThat(command).startsWith("nsenter -t " + PID + " -m ");

            ChildProcess.run(List.of(command.replace("-t " + PID, "-t " + pid).split(" ")))
                    .orFail();
            rig.host.files().write("/proc/" + PID + "/mountinfo", Files.readAllBytes(mountinfo));
            assertThat(run()).isInstanceOf(Outcome.Passed.class);
        }
    }

    private Outcome run() throws IOException {
        return rig.run("mount-propagation");
    }
}
