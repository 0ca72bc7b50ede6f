package dev.gpuvitals.health.fact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.host.Boot;
import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BootWatchTest {
    @Test
    void readsTheTimeOfBootAgainOnlyOnceTheClockIsSet(@TempDir Path root) throws IOException {
        Path proc = Files.createDirectory(root.resolve("proc"));
        HostRoot host = new HostRoot(root);
        BootWatch watch = new BootWatch();
        Files.writeString(proc.resolve("stat"), "btime 1000\n");
        Files.writeString(proc.resolve("uptime"), "50.00 1.00\n");
        assertThat(watch.read(host, Instant.ofEpochSecond(1050))).contains(boot(1000, 50));

        Files.writeString(proc.resolve("stat"), "btime 1300\n");
        Files.writeString(proc.resolve("uptime"), "60.00 1.00\n");
        assertThat(watch.read(host, Instant.ofEpochSecond(1060))).contains(boot(1000, 60));
        assertThat(watch.read(host, Instant.ofEpochSecond(1360))).contains(boot(1300, 60));
    }

    private static Boot boot(long at, long uptime) {
        return new Boot(Instant.ofEpochSecond(at), Duration.ofSeconds(uptime));
    }
}
