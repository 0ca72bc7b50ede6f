package dev.gpuvitals.exporter.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.terminal.internal.Terminal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExplainCommandTest {
    private static final String XID = "[101.339031] NVRM: Xid (PCI:0000:ca:00): ";

    @TempDir
    Path folder;

    @Test
    void jsonListsEventsWithNullForWhatARecordLacks() throws IOException {
        Ran ran = explain(XID + "79, x\nNVRM: API mismatch: the client has the version 1", "--output", "json");
        assertThat(ran.exit()).isEqualTo(2);
        assertThat(ran.json().get("events"))
                .hasToString(
                        "[{\"kind\":\"xid\",\"code\":79,\"pci\":\"0000:ca:00\"},{\"kind\":\"api-mismatch\",\"code\":null,\"pci\":null}]");
        assertThat(ran.json().get("outOfService").asBoolean()).isTrue();
        assertThat(ran.json().at("/findings/0/since").isNull()).isTrue();
    }

    @Test
    void aStormOfManyBatchesKeepsItsOrderAndItsCounts() throws IOException {
        StringBuilder log = new StringBuilder();
        List<Integer> codes = IntStream.range(0, 20_000)
                .mapToObj(line -> line % 7 == 0 ? 13 : 43)
                .toList();
        codes.forEach(code -> log.append(XID + code + ", pid=" + log.length() + ", name=python\n"));

        Ran ran = explain(log.toString(), "--output", "json");
        assertThat(ran.json().get("events"))
                .extracting(event -> event.get("code").asInt())
                .isEqualTo(codes);
        assertThat(ran.out()).contains("[first of 2858 records]", "[first of 17142 records]");
    }

    @Test
    void aStormFromTooManyHostsIsRefused() throws IOException {
        StringBuilder log = new StringBuilder();
        for (int line = 0; line < 3000; line++) {
            log.append("Mar  1 00:00:00 gpu-" + line / 2 + " kernel: " + XID + "43, x\n");
        }
        assertThat(explain(log.toString()).out()).contains("more than the limit of 500 hosts");
    }

    @Test
    void textGivesTheVerdictFirstAndKeepsAWorkloadsNameFromTheTerminal() throws IOException {
        Ran ran = explain(XID + "48, pid=1, name=\u001b]0;owned\u0007, DBE");
        assertThat(ran.out())
                .startsWith("UNHEALTHY: GpuMemoryError")
                .containsSubsequence(
                        "Cause", "Evidence", "\\u001b]0;owned", "Remedy", "`gpu-vitals pause`", "`gpu-vitals resume`")
                .doesNotContain("\u001b]", "\u0007");
    }

    @Test
    void theExitCodeFollowsTheVerdictAndTheUsersSeverities() throws IOException {
        assertThat(explain(XID + "31, x").exit()).isZero();
        assertThat(explain(XID + "94, x").exit()).isOne();
        assertThat(explain(XID + "94, x", "--xid-severity", "31=info, 94=Critical")
                        .exit())
                .isEqualTo(2);
        assertThat(explain("").exit()).isEqualTo(3);
    }

    @Test
    void aJobsVerdictComesFirstAndItsOwnLogCannotTakeAHostOutOfService() throws IOException {
        String log = "a1:7:9 [2] init.cc:1 NCCL WARN Cuda failure 'uncorrectable ECC error encountered' \u001b]0;owned";

        Ran text = explain(log);
        assertThat(text.exit()).isOne();
        assertThat(text.out())
                .startsWith("JOB FAILED: hardware is to blame.")
                .contains("a1, GPU cuda:2", "\\u001b]0;owned")
                .doesNotContain("UNKNOWN");
        Ran ran = explain(log, "--output", "json");
        assertThat(ran.json().at("/job/host").asText()).isEqualTo("a1");
        assertThat(ran.json().at("/job/rank").isNull()).isTrue();
        assertThat(ran.json().get("outOfService").asBoolean()).isFalse();
        assertThat(explain(XID + "79, x", "--output", "json").json().has("job")).isFalse();
    }

    @Test
    void aMistakeGetsOneLineAndNoDocument() throws IOException {
        assertThat(explain("", "--xid-severity", "94=fatal").out()).startsWith("--xid-severity: '94=fatal'");
        assertThat(Ran.command(new ExplainCommand(), folder.resolve("absent"), "--output", "json")
                        .out())
                .startsWith("cannot read")
                .contains("absent");
    }

    @Test
    void eachHostIsNamedWithWhatWasRecognised() throws IOException {
        String log = "a1: " + XID + "79, x\nb1: " + XID + "94, x\nc1: [0.000000] Linux version 6.8.0";

        assertThat(explain(log).out())
                .startsWith("UNHEALTHY: a1.")
                .containsSubsequence(
                        "== a1", "GpuFallenOffBus", "== b1", "GpuMemoryError", "Recognised: kernel log", "c1");
        Ran ran = explain(log, "--output", "json");
        assertThat(ran.json().get("findings").findValuesAsText("host")).containsExactly("a1", "b1");
        assertThat(ran.json().get("hosts").findValuesAsText("status"))
                .containsExactly("unhealthy", "degraded", "healthy");
        assertThat(explain("eggs and milk").out()).startsWith("UNKNOWN").contains("Recognised: nothing");
    }

    @Test
    void anErrorThatHostsShareIsSaidOnce() throws IOException {
        String error = ": Failed to initialize NVML: Driver/library version mismatch\n";

        assertThat(explain("a1" + error + "b1" + error + "c1" + error).out())
                .containsSubsequence("== a1", "Also on   b1, c1")
                .containsOnlyOnce("Remedy");
    }

    @Test
    void aFolderThatIsNoHostIsUnknownToDoctor() throws IOException {
        Files.writeString(folder.resolve("list"), "eggs and milk");

        assertThat(Ran.command(new DoctorCommand(), "--offline", folder).exit()).isEqualTo(3);
    }

    @Test
    void aBundleIsJudgedAsDoctorJudgesIt() throws IOException {
        Path host = Files.createDirectories(folder.resolve("host/dev")).getParent();
        Files.writeString(host.resolve("dev/kmsg"), "4,1,100,-;NVRM: Xid (PCI:0000:ca:00): 79, x\n");
        Path bundle = folder.resolve("bundle.tar.gz");
        Ran.command(new DoctorCommand(), "--offline", host, "--bundle", bundle);

        Ran doctor = Ran.command(new DoctorCommand(), "--offline", bundle, "--output", "json");
        Ran ran = Ran.command(new ExplainCommand(), bundle, "--output", "json");

        assertThat(ran.json().get("findings").findValues("id"))
                .isNotEmpty()
                .isEqualTo(doctor.json().get("findings").findValues("id"));
        assertThat(ran.json().get("checks")).isEqualTo(doctor.json().get("checks"));
    }

    @Test
    void colourNeedsATerminalAndNoObjection() {
        assertThat(Terminal.wantsColour(Map.of("NO_COLOR", ""), true)).isTrue();
        assertThat(Terminal.wantsColour(Map.of("NO_COLOR", "1"), true)).isFalse();
        assertThat(Terminal.wantsColour(Map.of("TERM", "dumb"), true)).isFalse();
        assertThat(Terminal.wantsColour(Map.of(), false)).isFalse();
    }

    private Ran explain(String log, String... flags) throws IOException {
        Path file = Files.writeString(folder.resolve("log"), log);
        return Ran.command(
                new ExplainCommand(),
                Stream.concat(Stream.of(file), Stream.of(flags)).toArray());
    }
}
