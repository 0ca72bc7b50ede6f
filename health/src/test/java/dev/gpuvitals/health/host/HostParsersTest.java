package dev.gpuvitals.health.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HostParsersTest {
    Path root;

    @BeforeProperty
    void makeRoot() throws IOException {
        root = Files.createTempDirectory("host");
        Files.createDirectories(root.resolve("proc/7"));
    }

    @AfterProperty
    void removeRoot() throws IOException {
        for (String name : List.of("proc/7/stat", "proc/7", "proc/uptime", "proc/stat", "proc", "")) {
            Files.deleteIfExists(root.resolve(name));
        }
    }

    @Property(tries = 200, seed = "3")
    void noProcessNameHidesItsStartTime(@ForAll("awkward") String name, @ForAll @LongRange(max = 1L << 40) long ticks)
            throws IOException {
        Files.writeString(
                root.resolve("proc/7/stat"), "7 (" + name + ") S" + " -1".repeat(18) + " " + ticks + " 0 0\n");
        assertThat(HostProcess.read(new HostRoot(root), 7))
                .contains(new HostProcess(7, name, List.of(), Duration.ofMillis(10 * ticks)));
    }

    @Property(tries = 200, seed = "3")
    void anyMountPointSurvivesTheKernelsEscapes(@ForAll("awkward") String name) {
        String escaped = name.replace("\\", "\\134").replace(" ", "\\040").replace("\n", "\\012");
        MountTable table = MountTable.parse("1 1 0:1 / /" + escaped + " rw shared:1 - tmpfs none rw\n" + name);
        assertThat(table.mounts()).extracting(MountTable.Mount::mountPoint).containsExactly("/" + name);
    }

    @Property(tries = 200, seed = "3")
    void noiseInTheBootFilesNeverGivesANegativeUptime(@ForAll("awkward") String noise) throws IOException {
        Files.writeString(root.resolve("proc/uptime"), noise);
        Files.writeString(root.resolve("proc/stat"), "btime " + noise);
        assertThat(Boot.read(new HostRoot(root), Instant.MAX.minusSeconds(1)).stream())
                .noneMatch(boot -> boot.uptime().isNegative());
    }

    @Property(tries = 200, seed = "3")
    void aPasswordInAUrlIsMaskedWhateverSurroundsIt(@ForAll("awkward") String noise) {
        assertThat(Secrets.redact(noise + "https://me:hunter2@host/" + noise)).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "+ subscription-manager register --username me --password hunter2 --force",
                "+ subscription-manager register --activationkey=hunter2",
                "+ docker login --registry-password 'my hunter2'",
                "+ curl -u me:hunter2 https://host/",
                "password    = \"hunter2\"",
                "{\"identitytoken\" :  \"hunter2\"}"
            })
    void aSecretIsMaskedInACommandOrAnAlignedConfig(String line) {
        assertThat(Secrets.redact(line)).doesNotContain("hunter2");
    }

    @Provide
    Arbitrary<String> awkward() {
        return Arbitraries.strings().withChars("a019 ()-.\\$\nS").ofMaxLength(15);
    }
}
