package dev.gpuvitals.health.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostRootTest {
    @TempDir
    Path outer;

    Path root;
    HostRoot host;

    @BeforeEach
    void layOut() throws IOException {
        root = outer.resolve("root");
        Files.createDirectories(root.resolve("run"));
        Files.createDirectories(root.resolve("var"));
        Files.writeString(root.resolve("run/file"), "inside");
        Files.writeString(outer.resolve("secret"), "outside");
        host = new HostRoot(root);
    }

    /** A read that an interrupt could end would hold up the interrupter for as long as it hangs. */
    @Test
    void aReadIgnoresAnInterrupt(@TempDir Path tree) throws IOException {
        Files.writeString(tree.resolve("file"), "text");
        Thread.currentThread().interrupt();
        try {
            assertThat(new HostRoot(tree).text("/file")).contains("text");
        } finally {
            var unused = Thread.interrupted();
        }
    }

    @Test
    void refusesAFolderWhoseNamesWouldFillTheHeap() throws IOException {
        Path file =
                Files.createFile(Files.createDirectory(root.resolve("crowd")).resolve("first"));
        for (int i = 0; i < 17_000; i++) {
            Files.createLink(file.resolveSibling(i + "x".repeat(245)), file);
        }
        assertThatThrownBy(() -> new HostRoot(root).list("/crowd")).hasMessageContainingAll("/crowd", "limit");
    }

    @Test
    void followsAnAbsoluteLinkInsideTheRoot() throws IOException {
        Files.createSymbolicLink(root.resolve("var/run"), Path.of("/run"));
        assertThat(host.text("/var/run/file")).contains("inside");
        assertThat(host.list("/var/run")).containsExactly("file");
        assertThat(host.linkTarget("/var/run")).contains("/run");
    }

    @Test
    void nothingLeadsOutOfTheRoot() throws IOException {
        Files.createSymbolicLink(root.resolve("up"), Path.of("../secret"));
        Files.createSymbolicLink(root.resolve("absolute"), outer.resolve("secret"));
        assertThat(host.text("/up")).isEmpty();
        assertThat(host.text("/absolute")).isEmpty();
        assertThat(host.text("/run/../../secret")).isEmpty();
    }

    @Test
    void refusesALoopOfLinks() throws IOException {
        Files.createSymbolicLink(root.resolve("loop"), Path.of("/loop"));
        assertThatIOException().isThrownBy(() -> host.text("/loop")).withMessageContaining("/loop: too many levels");
    }

    @Test
    void refusesAFileOverTheLimitButReadsItsTail() throws IOException {
        Files.writeString(root.resolve("big"), " ".repeat(HostRoot.MAX_FILE_BYTES) + "end");
        assertThatIOException().isThrownBy(() -> host.text("/big")).withMessageContaining("/big: larger than");
        assertThat(host.tail("/big", 3).orElseThrow()).asString().isEqualTo("end");
    }

    @Test
    void aPathThroughAFileIsAbsent() throws IOException {
        assertThat(host.exists("/run/file/below")).isFalse();
    }
}
