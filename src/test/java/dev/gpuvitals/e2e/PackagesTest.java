package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tar.gz and the .deb, each unpacked into a folder of its own. Nothing is installed on this machine. */
class PackagesTest {
    @TempDir
    Path folder;

    @Test
    void theArchiveRunsTheDemoAndListsEveryJar() throws IOException {
        Path archive = Installation.built("gpu-vitals-*.tar.gz");
        ChildProcess.run("tar", "-xzf", archive, "-C", folder).orFail();
        Path home = folder.resolve(archive.getFileName().toString().replace(".tar.gz", ""));

        assertServesTheDemo(home.resolve("bin/gpu-vitals"));
        assertThat(List.of("LICENSE", "THIRD-PARTY.md", "docs/install.md", "deploy/systemd/gpu-vitals.service"))
                .allSatisfy(name -> assertThat(home.resolve(name)).isNotEmptyFile());
        assertThat(home.resolve("deploy/slurm/health-check")).isExecutable();
        assertThat(home.resolve("bin/kubectl-gpu_vitals")).isExecutable();
        assertThat(home.resolve("deploy/slurm/prolog")).isExecutable();

        JsonNode sbom =
                new ObjectMapper().readTree(home.resolve("gpu-vitals.cdx.json").toFile());
        List<String> listed = Stream.concat(
                        Stream.of(sbom.at("/metadata/component")),
                        sbom.path("components").valueStream())
                .map(part ->
                        part.path("name").asText() + "-" + part.path("version").asText() + ".jar")
                .toList();
        List<File> agents = List.of(home.resolve("lib").toFile().listFiles(File::isFile));
        List<File> controllers = List.of(home.resolve("lib/controller").toFile().listFiles());
        assertThat(Stream.concat(agents.stream(), controllers.stream()).map(File::getName))
                .containsExactlyInAnyOrderElementsOf(listed);
        assertThat(agents).noneMatch(jar -> jar.getName().startsWith("kubernetes-"));
        assertThat(agents.stream().mapToLong(File::length).sum()).isLessThanOrEqualTo(30_000_000);
    }

    @Test
    void theDebRunsTheDemoAndItsScriptsKeepTheStateUntilAPurge() throws IOException {
        Path deb = Installation.built("gpu-vitals_*_all.deb");
        Path dpkgDeb = TestServers.require("dpkg-deb");
        Path root = folder.resolve("root");
        ChildProcess.run(dpkgDeb, "--raw-extract", deb, root).orFail();

        assertServesTheDemo(root.resolve("usr/bin/gpu-vitals"));
        assertThat(ChildProcess.run(Installation.command(root.resolve("usr/bin/kubectl-gpu_vitals"), "--help"))
                        .orFail())
                .startsWith("Usage: gpu-vitals fleet");
        assertThat(ChildProcess.run(dpkgDeb, "--contents", deb).orFail().lines())
                .allMatch(line -> line.matches("(l.{9}|.{5}-..-.) root/root .*"), "root's alone to write");
        assertThat(root.resolve("lib/systemd/system").toFile().list())
                .containsExactlyInAnyOrder(
                        "gpu-vitals.service",
                        "gpu-vitals-slurm.path",
                        "gpu-vitals-slurm.service",
                        "gpu-vitals-controller.service");
        assertThat(root.resolve("etc/default/gpu-vitals")).isNotEmptyFile();
        assertThat(root.resolve("etc/default/gpu-vitals"))
                .content()
                .contains("\nGPU_VITALS_RULES=/etc/gpu-vitals/rules\n");
        assertThat(root.resolve("etc/gpu-vitals/rules")).isEmptyDirectory();
        assertThat(root.resolve("DEBIAN/conffiles")).content().contains("/etc/default/gpu-vitals");

        assertThat(root.resolve("DEBIAN/triggers")).content().contains("interest-noawait /usr/lib/jvm");

        // ImageTreeTest makes a real archive. One that fails must not fail the install.
        Installation.standIn(root.resolve("usr/lib/gpu-vitals/bin/gpu-vitals"), "echo \"$* on $JAVA_HOME\"; exit 1");
        Files.writeString(
                root.resolve("etc/default/gpu-vitals"), "JAVA_HOME=\"/opt/a java\"\n", StandardOpenOption.APPEND);
        assertThat(maintain(root, "postinst", "triggered"))
                .isEqualToIgnoringNewLines("archive-classes --if-missing on /opt/a java");

        Path state = Files.createDirectories(root.resolve("var/lib/gpu-vitals"));
        assertThat(maintain(root, "postinst", "configure"))
                .contains("archive-classes", "helper enable gpu-vitals.service")
                .doesNotContain("slurm");
        for (String action : List.of("upgrade", "remove")) {
            Path classes = Files.createFile(root.resolve("usr/lib/gpu-vitals/lib/classes-1.jsa"));
            maintain(root, "prerm", action);
            maintain(root, "postrm", action);
            assertThat(classes).doesNotExist();
        }
        assertThat(state).exists();
        assertThat(maintain(root, "postrm", "purge")).contains("helper purge");
        assertThat(state).doesNotExist();
    }

    @Test
    void theUnitMakesNoMountNamespaceAndHidesNoDevice() throws IOException {
        assertThat(Files.readAllLines(TestServers.checkout().resolve("deploy/systemd/gpu-vitals.service")))
                .contains("NoNewPrivileges=yes")
                .anyMatch(line -> line.matches("CapabilityBoundingSet=.*CAP_MKNOD CAP_CHOWN.*"))
                .noneMatch(
                        line -> line.matches(
                                "(Protect|Private|Device|Mount|Bind|Root|Proc|DynamicUser|LogNamespace|TemporaryFileSystem|\\w+Paths)\\w*=.*"));
    }

    /** DPKG_ROOT is how dpkg itself points the scripts at another tree; they then leave systemd alone. */
    private String maintain(Path root, String script, String action) throws IOException {
        Path programs = folder.resolve("programs");
        for (String program : List.of("deb-systemd-helper", "deb-systemd-invoke", "systemctl")) {
            Installation.standIn(programs.resolve(program), "echo \"" + program + " $*\" >&2");
        }
        ProcessBuilder command = ChildProcess.command(root.resolve("DEBIAN/" + script), action);
        command.environment().put("DPKG_ROOT", root.toString());
        command.environment().put("PATH", programs + ":" + System.getenv("PATH"));
        String output = ChildProcess.run(command).orFail();
        assertThat(output).doesNotContain("systemctl", "deb-systemd-invoke");
        return output;
    }

    private static void assertServesTheDemo(Path launcher) {
        try (Agent agent = Agent.start(Installation.command(launcher, "--source=demo"), Map.of())) {
            agent.eventually(() -> assertThat(agent.metrics()).contains("DCGM_FI_DEV_GPU_TEMP{gpu=\"7\""));
            assertThat(agent.stop()).isZero();
        }
    }
}
