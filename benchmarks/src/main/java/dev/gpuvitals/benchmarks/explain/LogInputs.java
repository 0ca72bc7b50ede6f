package dev.gpuvitals.benchmarks.explain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Makes the same logs and rules on every run. */
public final class LogInputs {
    /** Of an Xid and its words, with a pid, a channel and an address. */
    private static final List<String> XIDS = List.of(
            "13, pid=%1$d, name=%2$s, Graphics SM Warp Exception on (GPC 1, TPC %3$d, SM 0): Out Of Range Address",
            "13, pid=%1$d, name=%2$s, Graphics Exception: ChID %3$04x, Class 0000cbc0, Offset %4$08x, Data 00000000",
            "31, pid=%1$d, name=%2$s, Ch %3$08x, intr 00000000. MMU Fault: ENGINE GRAPHICS GPCCLIENT_T1_0 faulted @"
                    + " 0x7f3a_%4$08x. Fault is of type FAULT_PDE ACCESS_TYPE_VIRT_READ",
            "43, pid=%1$d, name=%2$s, Ch %3$08x",
            "45, pid=%1$d, name=%2$s, Ch %3$08x");

    private static final List<String> PROGRAMS = List.of("python", "python3", "pt_main_thread", "tritonserver");

    private LogInputs() {}

    /** Whole lines, of at least so many bytes. One line in so many is an Xid. */
    public static byte[] syslog(int bytes, int linesPerXid) throws IOException {
        return syslog(bytes, linesPerXid, 1);
    }

    /** The same, with other pids, channels and addresses for each seed. */
    public static byte[] syslog(int bytes, int linesPerXid, long seed) throws IOException {
        List<String> forms = new ArrayList<>();
        for (String[] row : rows("syslog.txt")) {
            forms.addAll(Collections.nCopies(Integer.parseInt(row[0]), row[1]));
        }
        Random random = new Random(seed);
        StringBuilder text = new StringBuilder();
        for (int line = 1; text.length() < bytes; line++) {
            int second = line / 20;
            text.append(String.format(
                            "Mar  1 %02d:%02d:%02d gpu-node-1 ", second / 3600 % 24, second / 60 % 60, second % 60))
                    .append(
                            line % linesPerXid == 0
                                    ? xid(random, line)
                                    : String.format(pick(random, forms), pid(random), bus(random)))
                    .append('\n');
        }
        return text.toString().getBytes(UTF_8);
    }

    private static String xid(Random random, int line) {
        return String.format(
                        "kernel: [%5d.%06d] NVRM: Xid (PCI:0000:%02x:00): ",
                        8812 + line / 20, line % 20 * 50_000 + random.nextInt(50_000), bus(random))
                + String.format(
                        pick(random, XIDS), pid(random), pick(random, PROGRAMS), random.nextInt(64), random.nextInt());
    }

    private static String pick(Random random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static int pid(Random random) {
        return 1 + random.nextInt(4_000_000);
    }

    private static int bus(Random random) {
        return 0x1b + 16 * random.nextInt(8);
    }

    /** Writes a site's rule file, and gives the number of its rules. */
    public static int writeRules(Path file) throws IOException {
        StringBuilder yaml = new StringBuilder("logs:\n");
        int count = 0;
        for (String[] row : rows("patterns.txt")) {
            String log = row[0].contains(":") ? "{" + row[0].replace(":", ": '") + "'}" : row[0];
            int open = row[1].indexOf("<<");
            int close = row[1].indexOf(">>", open);
            for (String word : row[1].substring(open + 2, close).split(";", -1)) {
                String pattern = row[1].substring(0, open) + word + row[1].substring(close + 2);
                yaml.append(String.format(
                        "  - {log: %s, pattern: '%s', lines: %d, reason: Site%d, severity: info, message: a fault}%n",
                        log, pattern.replace("'", "''"), pattern.contains("\\n") ? 20 : 1, ++count));
            }
        }
        Files.writeString(file, yaml);
        return count;
    }

    private static List<String[]> rows(String resource) throws IOException {
        try (InputStream in = requireNonNull(LogInputs.class.getResourceAsStream(resource), resource)) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> line.split(" ", 2))
                    .toList();
        }
    }
}
