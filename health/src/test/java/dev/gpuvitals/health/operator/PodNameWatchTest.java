package dev.gpuvitals.health.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PodNameWatchTest {
    @Test
    void listsOnlyAfterAChangeAndSeesEach(@TempDir Path root) throws IOException {
        List<String> asked = new ArrayList<>();
        PodNameWatch watch =
                new PodNameWatch(pod -> asked.add(pod.name()) && pod.name().equals("wanted"));
        HostRoot host = new HostRoot(root);
        assertThat(watch.isAnyIn(host)).isFalse();

        Path pods =
                Files.createDirectories(root.resolve("var/log/pods/ns_other_1")).getParent();
        Files.setLastModifiedTime(pods, FileTime.from(Instant.EPOCH));
        assertThat(List.of(watch.isAnyIn(host), watch.isAnyIn(host))).containsOnly(false);
        assertThat(asked).containsExactly("other");

        Path pod = Files.createDirectory(pods.resolve("ns_wanted_2"));
        assertThat(watch.isAnyIn(host)).isTrue();
        Files.delete(pod);
        assertThat(watch.isAnyIn(host)).isFalse();
    }
}
