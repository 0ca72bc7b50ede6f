package dev.gpuvitals.health.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.bundle.Bundle;
import dev.gpuvitals.health.bundle.BundleRecorder;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.simulated.SimulatedProcesses;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class CrowdedNodeTest {
    private static final int PID = SimulatedProcesses.CONTAINERD_PID;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"/var/lib/kubelet/pods/%d/volumes/v", "/home/u/fuse/%d/libcuda.so", "/run/nvidia/driver"})
    void twentyThousandMountsHideNeitherHealthNorAFault(String point) throws IOException {
        RuntimeRig rig = new RuntimeRig(folder.resolve("node"));
        StringBuilder mounts = new StringBuilder();
        for (int mount = 0; mount < 20_000; mount++) {
            mounts.append("9 26 0:9 / " + point.formatted(mount) + " rw - tmpfs tmpfs " + "o".repeat(300) + "\n");
        }
        rig.host.files().append("/proc/" + PID + "/mountinfo", mounts.toString());
        assertThat(rig.run("mount-propagation")).isInstanceOf(Outcome.Passed.class);

        rig.host.files().append("/proc/" + PID + "/mountinfo", "9 26 0:9 / /run rw master:5 - tmpfs tmpfs rw\n");
        BundleRecorder recorder = new BundleRecorder(rig.host.root());
        RuntimeRig.finding(rig.run("mount-propagation", recorder.host()), Reason.MOUNT_NOT_SHARED);
        recorder.write(folder.resolve("bundle"), rig.now(), Map.of());
        try (Bundle bundle = Bundle.open(folder.resolve("bundle"))) {
            RuntimeRig.finding(rig.run("mount-propagation", bundle.host()), Reason.MOUNT_NOT_SHARED);
            assertThat(bundle.host()
                            .text("/proc/" + PID + "/mountinfo")
                            .orElseThrow()
                            .lines())
                    .hasSizeLessThan(5);
        }
    }

    @Test
    void theRuntimeIsFoundAmongMoreProcessesThanCanBeListed() throws IOException {
        RuntimeRig rig = new RuntimeRig(folder);
        Path proc = folder.resolve("proc");
        for (int pid = 100_000; pid <= 200_000; pid++) {
            Files.createFile(proc.resolve(Integer.toString(pid)));
        }
        assertThat(rig.run("mount-propagation").toString()).contains("Passed", "pid " + PID);
    }
}
