package dev.gpuvitals.health.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.host.internal.DriverMounts;
import dev.gpuvitals.health.host.internal.NodeProcesses;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

class HostFuzzTest extends FuzzSuite {
    @Override
    protected List<FuzzTarget> targets(Path scratch) throws IOException {
        Files.createDirectories(scratch.resolve("proc/7"));
        return List.of(
                FuzzTarget.ofText(
                        "proc",
                        text -> proc(scratch, text),
                        "7 (a) b) S 1 7 7 0 -1 4 0 0 0 0 9 9 0 0 20 0 9 0 2000 0\n",
                        "86400.25 1.00\nbtime 1772366400\n",
                        "25 26 0:23 /a\\040b /run rw shared:5 master:1 - tmpfs tmpfs rw\n",
                        "Uid:\t0\t0\t0\t0\nNSpid:\t7\t1\nCapBnd:\t000001ffffffffff\n",
                        "0::/kubepods/pod11111111-77aa-4d0e-9c11-0f3a6d2b8e41/a\n4:memory:/../user.slice\n",
                        "00000000:CA:00.0"),
                FuzzTarget.ofText("host-paths", text -> paths(scratch, text), "/a/../b/./c\n../../b\n/a/proc/7"),
                FuzzTarget.ofText(
                        "log-secrets",
                        HostFuzzTest::secrets,
                        "level=info msg=\"pull https://me:pw@host/a\" Authorization: Bearer abcdefghi token='x'"));
    }

    private static void proc(Path root, String text) throws IOException {
        for (String file : List.of("7/stat", "7/cmdline", "7/status", "7/cgroup", "7/mountinfo", "uptime", "stat")) {
            Files.writeString(root.resolve("proc/" + file), text);
        }
        HostRoot host = new HostRoot(root);
        HostProcess.read(host, 7).ifPresent(process -> process.option("--config", "-c"));
        Files.writeString(root.resolve("proc/7/comm"), "kubelet\n");
        NodeProcesses.daemons(host, host.processes(), "kubelet");
        NodeProcesses.driverPrograms(host, host.processes(), "kubelet");
        DriverMounts.read(host, 7);
        Boot.read(host, Instant.EPOCH);
        MountTable.parse(text).covering("/run/nvidia");
        PciAddress.parse(text)
                .ifPresent(pci -> assertThat(PciAddress.parse(pci.toString())).contains(pci));
    }

    /** A path, then the targets of the links {@code /a} and {@code /b}. */
    private static void paths(Path root, String text) throws IOException {
        List<String> lines = List.of((text + "\n.\n.").split("\n", -1));
        try {
            for (int link = 1; link <= 2; link++) {
                Path name = root.resolve(link == 1 ? "a" : "b");
                Files.deleteIfExists(name);
                Files.createSymbolicLink(name, Path.of(lines.get(link)));
            }
        } catch (InvalidPathException | FileSystemException noSuchLink) {
            return;
        }
        try {
            Path found = new HostRoot(root).resolve(lines.get(0));
            assertThat(found.normalize()).startsWithRaw(root);
            for (Path at = found; !at.equals(root); at = at.getParent()) {
                assertThat(Files.isSymbolicLink(at)).isFalse();
            }
        } catch (FileSystemException refused) {
            // A loop, or no path.
        }
    }

    private static void secrets(String text) {
        String noise = text.replace("hunter", "-").replaceAll("\\R", " ");
        for (String secret : List.of(" password=hunter2 ", " https://me:hunter2@host/ ")) {
            assertThat(Secrets.redact(noise + secret)).doesNotContain("hunter2");
        }
    }
}
