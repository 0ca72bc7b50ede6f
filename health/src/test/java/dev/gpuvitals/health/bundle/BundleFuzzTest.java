package dev.gpuvitals.health.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

class BundleFuzzTest extends FuzzSuite {
    @Override
    protected List<FuzzTarget> targets(Path scratch) throws IOException {
        Path file = scratch.resolve("bundle.tar.gz");
        return List.of(
                new FuzzTarget("bundle", List.of(tar(file)), tar -> open(file, tar)),
                FuzzTarget.ofText(
                        "scrubbers",
                        BundleFuzzTest::scrub,
                        "version = 2 # a\n[plugins.\"a.b\".auth]\n  k = '''x'''\n  e = [\"A=\\u0041\", 1]\n",
                        "{\"log-opts\": {\"a\": \"b\"}, \"default-runtime\": \"nvidia\"}\nlist:\n  - a: b\n",
                        "[Service]\nExecStart=/bin/k3s server \\\n  --config=/a -t b\n",
                        "Mar  1 12:00:00 node containerd[1]: starting containerd\n"));
    }

    /** Uncompressed, so that mutation reaches the archive. */
    private static byte[] tar(Path file) throws IOException {
        Map<String, Entry> entries = new TreeMap<>();
        entries.put("etc/a", Entry.file(Instant.EPOCH, new byte[] {1}));
        entries.put("link", new Entry(Entry.Kind.LINK, false, Instant.EPOCH, "etc".getBytes(UTF_8)));
        entries.put(
                Manifest.NAME,
                Entry.file(Instant.EPOCH, "format=1\ncaptured-at=2026-03-01T12:00:00Z\nnote.a=b\n".getBytes(UTF_8)));
        TarWriter.write(file, entries);
        try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
            return in.readAllBytes();
        }
    }

    private static void open(Path file, byte[] tar) throws IOException {
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
            out.write(tar);
        }
        Bundle bundle;
        try {
            bundle = Bundle.open(file);
        } catch (IOException refused) {
            assertThat(refused.getMessage()).startsWith(file.toString()).doesNotContainPattern("\\p{Cntrl}");
            return;
        }
        bundle.close();
        assertThat(bundle.host().root()).doesNotExist();
    }

    private static void scrub(String text) {
        String noise = text.replace("hunter", "");
        assertThat(ConfigScrubber.scrub(noise)).hasSameSizeAs(noise);
        assertThat(ConfigScrubber.scrub("password = \"hunter2\"\n" + noise)).doesNotContain("hunter2");
        assertThat(FlagScrubber.file(noise + "\nExecStart=/bin/k3s --token=hunter2\n"))
                .doesNotContain("hunter2");
        assertThat(FlagScrubber.commandLine("k3s\0" + noise + "\0--token\0hunter2\0"))
                .doesNotContain("hunter2");
        assertThat(SyslogScrubber.scrub(noise + " password=hunter2")).doesNotContain("hunter2");
    }
}
