package dev.gpuvitals.exporter.source.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A process's memory, in bytes.
 *
 * @param held what the kernel cannot take back, which leaves out mapped files
 */
public record MemoryUse(long held) {
    private static final List<String> KEYS = List.of("\nRssAnon:", "\nRssShmem:", "\nVmSwap:");
    private static final Pattern SIZE = Pattern.compile("\\s+(\\d{1,12}) kB");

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
        boolean found = false;
        for (String key : KEYS) {
            // This runs every second, and searching with the pattern would be most of its cost.
            int at = status.indexOf(key);
            Matcher size = SIZE.matcher(status);
            if (at >= 0 && size.region(at + key.length(), status.length()).lookingAt()) {
                held += Long.parseLong(size.group(1)) << 10;
                found = true;
            }
        }
        return found ? Optional.of(new MemoryUse(held)) : Optional.empty();
    }
}
