package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.bindings.dcgm.DcgmDouble;
import dev.gpuvitals.bindings.nvml.NvmlDouble;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive of {@code scripts/hardware-check}, unpacked and run on the doubles with no other Java. */
class HardwareCheckTest {
    /** Shows the NVML double's four GPUs, and like the real one refuses a property that is not in its help. */
    private static final String NVIDIA_SMI = """
            case $1 in
                --help-query-gpu) printf '"%s"\\n' uuid name temperature.gpu power.draw memory.total fan.speed ;;
                -q) echo '<nvidia_smi_log>'
                    for g in 0 1 2 3; do echo "<gpu><uuid>GPU-double-$g</uuid><minor_number>1$g</minor_number></gpu>"; done
                    echo '</nvidia_smi_log>' ;;
                --query-gpu=uuid,fan.speed,memory.total,name,power.draw,temperature.gpu)
                    for g in 0 1 2 3; do echo "GPU-double-$g, [N/A], 81920 MiB, Double H100, $((95 + g)).50 W, 40"; done ;;
                *) echo "not a valid field to query"; exit 2 ;;
            esac""";

    private static Path program;

    @TempDir
    Path folder;

    private NvmlDouble nvml;
    private Path work;

    @BeforeAll
    static void pack(@TempDir Path unpacked) throws IOException {
        Path archive = unpacked.resolve("check.tar.gz");
        ProcessBuilder script = ChildProcess.command(TestServers.checkout().resolve("scripts/hardware-check"), archive);
        script.environment().put("GPU_VITALS_PROGRAM", Installation.home().toString());
        script.environment().put("JAVA_HOME", System.getProperty("java.home"));
        ChildProcess.run(script).orFail();
        assertThat(Files.size(archive)).isLessThan(60 << 20);
        // A folder with a space and an umlaut, which this JVM's own locale may be unable to name.
        String unpack = "cd \"$1\" && d=$(printf 'my d\\303\\266wnloads') && mkdir \"$d\""
                + " && tar -xzf check.tar.gz -C \"$d\" && ln -s \"$d\"/*/hardware-check link";
        ChildProcess.run("sh", "-c", unpack, "sh", unpacked).orFail();
        program = unpacked.resolve("link");
    }

    @BeforeEach
    void layOut() throws IOException {
        nvml = NvmlDouble.build(folder.resolve("lib"));
        work = Files.createDirectory(folder.resolve("work"));
        Files.createDirectory(folder.resolve("host"));
        Installation.standIn(folder.resolve("nvidia-smi"), NVIDIA_SMI);
    }

    @Test
    void comparesTimesAndMeasuresAndLeavesOnlyTheReport() throws Exception {
        run("--rounds=1", "--load=echo $LC_ALL >>../runs; echo 42 images/s");

        assertThat(report())
                .containsPattern("ok +Fields through NVML .*\\b6 match")
                .containsPattern("DCGM_FI_DEV_GPU_MINOR_NUMBER +match +4/4")
                .containsPattern("DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION +no counterpart")
                .containsPattern("skipped +Fields through DCGM")
                .containsPattern("== doctor(?s).*the driver answers")
                .containsPattern("\nTEMPERATURE +\\d+ +[\\d.]+ +[\\d.]+ +OK")
                .containsPattern("\nFAN_PERCENT .*UNSUPPORTED")
                .containsPattern("ok +Load +agent off .*; agent on .*; fast lane at 10 ms")
                .containsPattern("\nfast lane at 10 ms .* nvml .*42 images/s")
                .doesNotContain("MISMATCH");
        assertThat(Files.readAllLines(folder.resolve("runs"))).hasSize(4).containsOnly("C");
        assertThat(work.toFile().list()).containsExactly("gpu-vitals-hardware-report.txt");
        assertThat(folder.resolve("host")).isEmptyDirectory();
    }

    @Test
    void aWrongValueAnotherSetOfGpusAndALoadThatFailsAreProblems() throws Exception {
        nvml.control("temp 2 77");
        DcgmDouble.build(nvml.folder(), DcgmDouble.Release.V4_6);

        assertThat(run("--load=echo out of memory; exit 7")).isOne();

        assertThat(report())
                .containsPattern("problem +Fields through NVML +1 MISMATCH")
                .containsPattern("DCGM_FI_DEV_GPU_TEMP_CELSIUS +MISMATCH +1/4 +77 +40 +GPU-double-2")
                .containsPattern("problem +Fields through DCGM +the two list different GPUs")
                .containsPattern("ok +Calls into DCGM")
                .containsPattern("problem +Load +the load exited 7 .*out of memory");
    }

    @Test
    void aHungDriverStillEndsInAReport() throws Exception {
        nvml.control("hang -1 1");

        assertThat(run("--time-limit=5s", "--load=true")).isOne();

        assertThat(report()).containsPattern("problem +Fields through NVML").containsPattern("problem +Load");
    }

    @Test
    void itReplacesNoReportAndOpensNoPausedDriver() throws Exception {
        nvml.control("trace -1 1");
        Path precious = Files.writeString(folder.resolve("precious"), "mine");
        assertThat(run("--report=" + precious)).isEqualTo(3);
        assertThat(precious).hasContent("mine");

        Path state = Files.createDirectories(folder.resolve("host/var/lib/gpu-vitals"));
        Files.writeString(
                state.resolve("paused-until"), Instant.now().plusSeconds(600).toString());
        assertThat(run()).isEqualTo(3);
        assertThat(nvml.calls(-1)).isEmpty();
        assertThat(work).isEmptyDirectory();
    }

    private int run(String... flags) throws IOException, InterruptedException {
        ProcessBuilder command = ChildProcess.command(
                        program,
                        "--host-root=" + folder.resolve("host"),
                        "--nvidia-smi=" + folder.resolve("nvidia-smi"),
                        List.of(flags))
                .directory(work.toFile());
        command.environment().put("JAVA_HOME", folder.resolve("no-java").toString());
        command.environment().put("LC_ALL", "C");
        command.environment().put("LD_LIBRARY_PATH", nvml.folder().toString());
        command.environment().put("GPU_VITALS_SOURCE", "none"); // The user's settings must not reach it.
        Process check = command.redirectErrorStream(true)
                .redirectOutput(folder.resolve("output").toFile())
                .start();
        try {
            assertThat(check.waitFor(10, TimeUnit.MINUTES)).isTrue();
            return check.exitValue();
        } finally {
            check.destroy();
        }
    }

    private String report() throws IOException {
        return Files.readString(work.resolve("gpu-vitals-hardware-report.txt"));
    }
}
