package dev.gpuvitals.exporter.source.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A process's memory, in bytes.
 *
 * @param held what the kernel cannot take back, which leaves out mapped files
 */
public record MemoryUse(long held) {
    private static final Pattern LINE =
            Pattern.compile("^(RssAnon|RssShmem|VmSwap):\\s+(\\d{1,12}) kB$", Pattern.MULTILINE);

    /** Empty once the process has ended. */
    public static Optional<MemoryUse> of(long pid) {
        try {
            return parse(Files.readString(Path.of("/proc/" + pid + "/status"), ISO_8859_1));
        } catch (IOException gone) {
            return Optional.empty();
        }
    }

    static Optional<MemoryUse> parse(String status) {
        return LINE.matcher(status)
                .results()
                .map(line -> Long.parseLong(line.group(2)) << 10)
                .reduce(Long::sum)
                .map(MemoryUse::new);
    }
}
