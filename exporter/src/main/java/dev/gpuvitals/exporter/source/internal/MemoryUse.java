package dev.gpuvitals.exporter.source.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A process's memory, in bytes.
 *
 * @param held what the kernel cannot take back, which leaves out mapped files
 * @param writable its private writable mappings, touched or not, which is what {@code RLIMIT_DATA} limits
 */
public record MemoryUse(long held, long writable) {
    /** The system property that holds the worker's budget, in MiB. */
    public static final String BUDGET_PROPERTY = "gpuvitals.worker.memory";

    private static final Pattern LINE =
            Pattern.compile("^(RssAnon|RssShmem|VmSwap|VmData):\\s+(\\d{1,12}) kB$", Pattern.MULTILINE);

    /** Empty once the process has ended. */
    public static Optional<MemoryUse> of(long pid) {
        try {
            return parse(Files.readString(Path.of("/proc/" + pid + "/status"), ISO_8859_1));
        } catch (IOException gone) {
            return Optional.empty();
        }
    }

    static Optional<MemoryUse> parse(String status) {
        long held = 0;
        long writable = -1;
        for (Matcher line = LINE.matcher(status); line.find(); ) {
            long bytes = Long.parseLong(line.group(2)) << 10;
            if (line.group(1).equals("VmData")) {
                writable = bytes;
            } else {
                held += bytes;
            }
        }
        return writable < 0 ? Optional.empty() : Optional.of(new MemoryUse(held, writable));
    }
}
