package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.bindings.dcgm.DcgmDouble;
import dev.gpuvitals.health.simulated.Outage;
import dev.gpuvitals.health.simulated.SimulatedHost;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The project's part of the image, assembled as the Containerfile does it, and run on its own cut-down Java. */
class ImageTreeTest {
    private static final Path IMAGE = TestServers.checkout().resolve("deploy/image");

    @TempDir
    static Path shared;

    private static Path tree;
    private static Path archive;

    @TempDir
    Path folder;

    @BeforeAll
    static void assemble() throws IOException {
        tree = shared.resolve("tree");
        ProcessBuilder assemble = ChildProcess.command(IMAGE.resolve("assemble"), Installation.home(), tree);
        assemble.environment().put("JAVA_HOME", System.getProperty("java.home"));
        ChildProcess.run(assemble).orFail();

        Path lib = tree.resolve("usr/lib/gpu-vitals/lib");
        Path outdated = Files.createFile(lib.resolve("classes-1.jsa"));
        // The rehearsal takes no setting from its caller.
        ProcessBuilder rehearse = program("gpu-vitals", "archive-classes", "--if-missing");
        rehearse.environment().put("GPU_VITALS_COLLECTORS", "/no/such/file");
        ChildProcess.run(rehearse).orFail();
        assertThat(outdated).doesNotExist();
        try (DirectoryStream<Path> archives = Files.newDirectoryStream(lib, "classes-*")) {
            archive = archives.iterator().next();
        }
    }

    @Test
    void theArchiveHasWhatAnAgentInAClusterAndItsWorkerLoad() throws IOException {
        assertThat(withJavaOptions("-XX:+PrintSharedArchiveAndExit"))
                .contains("archive is valid", "com.sun.jna.Native ", "dev.gpuvitals.exporter.source.dcgm.DcgmSampler ")
                .contains("sun.security.ssl.Finished ", "dev.gpuvitals.health.kube.NodeState ")
                .doesNotContain("dev.gpuvitals.exporter.demo.DemoSource ");
        assertThat(Files.getPosixFilePermissions(archive)).isEqualTo(PosixFilePermissions.fromString("r--r--r--"));
    }

    @Test
    void aFailedRehearsalDoesNotFailTheImagesBuild() throws IOException {
        String step = Files.readAllLines(IMAGE.resolve("Containerfile")).stream()
                .filter(line -> line.startsWith("RUN ") && line.contains("archive-classes"))
                .findFirst()
                .orElseThrow();
        Installation.standIn(folder.resolve("chroot"), "exit 1");
        Installation.standIn(folder.resolve("gpu-vitals"), "echo \"$1\"; [ \"$1\" = --version ]");
        ProcessBuilder command = ChildProcess.command("/bin/sh", "-c", step.substring("RUN ".length()));
        command.environment().put("PATH", folder.toString());
        assertThat(ChildProcess.run(command).orFail()).contains("archive-classes");
    }

    @Test
    void anOutdatedArchiveGivesWayToJavasOwn() throws IOException {
        Path jar;
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(archive.getParent(), "picocli-*.jar")) {
            jar = jars.iterator().next();
        }
        FileTime built = Files.getLastModifiedTime(jar);
        Files.setLastModifiedTime(jar, FileTime.fromMillis(0));
        try {
            assertThat(withJavaOptions("-Xlog:class+load"))
                    .contains("java.lang.Object source: shared objects file", "picocli.CommandLine source: file:");
        } finally {
            Files.setLastModifiedTime(jar, built);
        }
    }

    @Test
    void aDamagedArchiveIsIgnoredWithoutAWord() throws IOException {
        String usual = withJavaOptions("");
        byte[] damaged = Files.readAllBytes(archive);
        Arrays.fill(damaged, 1 << 20, damaged.length / 2, (byte) 0x55);
        Path sound = Files.move(archive, folder.resolve("sound.jsa"));
        try {
            Files.write(archive, damaged);
            assertThat(withJavaOptions("")).isEqualTo(usual);
            Files.write(archive, Arrays.copyOf(damaged, 1 << 16));
            assertThat(withJavaOptions("")).isEqualTo(usual);
        } finally {
            Files.move(sound, archive, StandardCopyOption.REPLACE_EXISTING);
        }
    }

    @Test
    void theDemoPublishesToAnApiServerOverTls() {
        ClusterNode node = new ClusterNode();
        ProcessBuilder command = program(
                "gpu-vitals", "--source=demo", "--demo-fault=gpu-off-bus", "--demo-fault-after=1s", node.flags());
        try (Agent agent = Agent.start(command, Map.of())) {
            agent.eventually(() -> assertThat(agent.metrics()).contains("DCGM_FI_DEV_GPU_TEMP{gpu=\"7\""));
            agent.eventually(() -> assertThat(node.verdict("GpuUnhealthy")).isEqualTo("True GpuFallenOffBus"));
            assertThat(agent.process().handle().info().command().orElseThrow())
                    .endsWith("usr/lib/gpu-vitals/runtime/bin/java");
            assertThat(agent.log()).doesNotContain("NoClassDefFoundError", "ClassNotFoundException");
        }
    }

    /** The pod sees the GPUs and, with hostPID, the host's processes, but none of the host's files. */
    @Test
    void inTheOperatorsSlotItReadsDcgmAndSeesGpuFaultsButBlamesNoRuntime() throws IOException {
        SimulatedHost pod = SimulatedHost.at(folder.resolve("pod")).build();
        pod.files().remove("/run", "/etc", "/var", "/usr");
        Path dcgm = Files.createDirectory(folder.resolve("dcgm"));
        DcgmDouble.build(dcgm, DcgmDouble.Release.V4_6);

        Map<String, String> env = new HashMap<>(variablesAddedFor(""));
        assertThat(env).containsEntry("GPU_VITALS_PUBLISH_CONDITIONS", "false");
        env.put("DCGM_EXPORTER_KUBERNETES", "true");
        env.put("DCGM_EXPORTER_COLLECTORS", counters("dcp-metrics-included.csv").toString());
        env.put("NODE_NAME", "gpu-17");
        env.put("LD_LIBRARY_PATH", dcgm.toString());
        // As on a read-only root, JNA has nowhere to unpack.
        env.put("GPU_VITALS_JAVA_OPTIONS", "-Djna.tmpdir=" + pod.root().resolve("dev/kmsg/none"));
        ProcessBuilder command = program(
                "dcgm-exporter",
                "--host-root=" + pod.root(),
                "--state-dir=" + folder.resolve("state"),
                "--runtime-grace=0");
        try (Agent agent = Agent.start(command, env)) {
            agent.eventually(() ->
                    assertThat(agent.metrics()).contains("DCGM_FI_DEV_GPU_TEMP{gpu=\"7\"", "Hostname=\"gpu-17\""));
            agent.eventually(
                    () -> assertThat(agent.status().path("status").asText()).isEqualTo("healthy"));
            ProcessHandle process = agent.process().handle();
            assertThat(Stream.concat(Stream.of(process), process.children()))
                    .as("the agent and its worker map the archive")
                    .filteredOn(each -> maps(each).contains(archive.toString()))
                    .hasSize(2);
            Outage.XID_48.strike(pod);
            agent.eventually(() -> assertThat(agent.reasons()).containsOnly("GpuMemoryError"));
            assertThat(agent.log()).doesNotContain("NoClassDefFoundError", "ClassNotFoundException");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GPU_VITALS_HOST_ROOT=/proc/1/root --source=auto",
                "GPU_VITALS_SOURCE=demo",
                "--source=demo",
                "-source demo",
                "--host-root /host",
                "doctor --offline node.tar.gz"
            })
    void withAHostToLookAtEveryCheckStaysOn(String words) throws IOException {
        assertThat(variablesAddedFor(words)).containsOnlyKeys("GPU_VITALS_JAVA_OPTIONS");
    }

    @Test
    void itsOldCountersFileAndAnEcCertificateLoadWithoutAWarning() throws IOException {
        Path web =
                Files.writeString(folder.resolve("web.yml"), "tls_server_config: {cert_file: c.pem, key_file: k.pem}");
        String request =
                "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=gpu -keyout k.pem -out c.pem";
        ChildProcess.run(ChildProcess.command(TestServers.require("openssl"), List.of(request.split(" ")))
                        .directory(folder.toFile()))
                .orFail();
        ChildProcess.Result checked = ChildProcess.run(program(
                "gpu-vitals",
                "check-config",
                "--strict",
                "--web-config-file=" + web,
                "--collectors=" + counters("1.x-compatibility-metrics.csv")));
        assertThat(checked.exitCode()).as(checked.output()).isZero();
    }

    @Test
    void theRuntimeHasABaseClassArchiveAndAnyUserCanReadTheTree() throws IOException {
        Path java = tree.resolve("usr/lib/gpu-vitals/runtime/bin/java");
        assertThat(ChildProcess.run(java, "-Xshare:on", "-version").orFail()).contains("sharing");
        assertThat(ChildProcess.run("find", tree, "!", "-perm", "-004").orFail())
                .isEmpty();
    }

    /** What the entrypoint hands to the launcher. A stand-in shows it, since the real one would look at this machine. */
    private Map<String, String> variablesAddedFor(String words) throws IOException {
        Path bin = folder.resolve("stand-in/bin");
        Installation.standIn(bin.resolve("gpu-vitals"), "env");
        List<String> given =
                Stream.of(words.split(" ")).filter(w -> !w.isEmpty()).toList();
        List<String> variables =
                given.stream().filter(word -> word.startsWith("GPU_")).toList();
        Path entrypoint = Files.copy(IMAGE.resolve("entrypoint"), bin.resolve("entrypoint"));
        List<String> arguments = given.subList(variables.size(), given.size());
        Map<String, String> added = new HashMap<>();
        ChildProcess.run("env", "-i", "PATH=" + System.getenv("PATH"), variables, "sh", entrypoint, arguments)
                .orFail()
                .lines()
                .filter(line -> line.startsWith("GPU_VITALS_") && !variables.contains(line))
                .map(line -> line.split("=", 2))
                .forEach(pair -> added.put(pair[0], pair[1]));
        return added;
    }

    private static String withJavaOptions(String options) {
        ProcessBuilder command = program("gpu-vitals", "--version");
        command.environment().put("GPU_VITALS_JAVA_OPTIONS", options);
        return ChildProcess.run(command).orFail();
    }

    private static String maps(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/maps"));
        } catch (IOException gone) {
            return "";
        }
    }

    private static Path counters(String name) {
        return tree.resolve("etc/dcgm-exporter").resolve(name);
    }

    private static ProcessBuilder program(String name, Object... arguments) {
        return Installation.command(tree.resolve("usr/bin").resolve(name), arguments);
    }
}
