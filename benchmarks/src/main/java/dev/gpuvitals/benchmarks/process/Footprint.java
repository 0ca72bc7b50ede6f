package dev.gpuvitals.benchmarks.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The memory of a group of processes, in MiB.
 *
 * @param pss as the kernel gives it, which is lower while other programs share the same libraries
 * @param alone what it would be if nothing else did: anonymous pages, and each mapped file counted once
 */
record Footprint(double pss, double alone) {

    static Footprint of(List<ProcessHandle> processes) throws IOException {
        long pss = 0;
        long anonymous = 0;
        Map<String, Long> files = new HashMap<>();
        for (ProcessHandle process : processes) {
            Map<String, Long> own = new HashMap<>();
            String file = "";
            for (String line : Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "smaps"))) {
                String[] words = line.split("\\s+", 6);
                switch (words[0]) {
                    case "Pss:" -> pss += Long.parseLong(words[1]);
                    case "Rss:" -> own.merge(file, Long.parseLong(words[1]), Long::sum);
                    case "Anonymous:" -> {
                        anonymous += Long.parseLong(words[1]);
                        own.merge(file, -Long.parseLong(words[1]), Long::sum);
                    }
                    default -> file = words[0].endsWith(":") ? file : words[3] + " " + words[4];
                }
            }
            own.forEach((name, kib) -> files.merge(name, kib, Math::max));
        }
        return new Footprint(
                pss / 1024.0,
                (anonymous + files.values().stream().mapToLong(kib -> kib).sum()) / 1024.0);
    }
}
