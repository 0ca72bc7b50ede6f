package dev.gpuvitals.health.machine.internal;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.internal.HandedLines;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Subject;
import dev.gpuvitals.health.model.internal.LaterReasons;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the node's own file systems that the kernel has made read-only or shut down. */
final class FileSystemCheck implements Check {
    /** The kernel logs why it stopped a file system, and that line brings the next run forward. */
    private static final Spec SPEC = MachineChecks.spec("host-filesystems", Duration.ofSeconds(60));

    /** After an error, their ext4 refuses writes and goes on showing {@code rw}. */
    private static final Pattern HIDES_READ_ONLY = Pattern.compile("6\\.(?:[6-9]|1[0-4])\\..*");

    private final Probes probes = new Probes();

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        Results results = new Results();
        List<OwnMounts.Own> mounts = OwnMounts.judged(node, results);
        Map<OwnMounts.Own, Probes.Answer<Boolean>> refuses = new HashMap<>();
        for (OwnMounts.Own own : mounts) {
            if (own.mount().type().equals("xfs") && node.mode() != Observation.Mode.OFFLINE) {
                refuses.put(own, probes.ask(own.mount().point(), () -> refusesStat(node.host(), own.mount())));
            }
        }
        Map<String, Finding> logged = HandedLines.of(node, SPEC);
        for (OwnMounts.Own own : mounts) {
            results.look(own.mount().point(), () -> {
                String device = Disks.nameOf(node.host(), own.mount());
                List<String> evidence = new ArrayList<>(signs(node, own, device));
                Finding line = logged.get(device);
                // btrfs always shows its state, and logs no line when it is cured.
                if (line != null && (!evidence.isEmpty() || !own.mount().type().equals("btrfs"))) {
                    evidence.addAll(line.evidence());
                }
                if (evidence.isEmpty() && refuses.getOrDefault(own, () -> false).get()) {
                    evidence.add("stat of " + own.mount().point() + " gives an I/O error");
                }
                if (!evidence.isEmpty()) {
                    results.add(finding(own, device, line == null ? node.now() : line.since(), evidence));
                }
            });
        }
        Outcome outcome = results.outcome(
                node.standing(SPEC),
                "no error has stopped "
                        + mounts.stream().map(own -> own.mount().point()).collect(Collectors.joining(", ")));
        return mounts.isEmpty() && outcome instanceof Outcome.Passed
                ? new Outcome.Skipped("no file system of the node's own is on a disk")
                : outcome;
    }

    /** What the mount table and sysfs show. An error changes the file system's options and never a mount's flags. */
    private static List<String> signs(Observation node, OwnMounts.Own own, String device) throws IOException {
        List<String> options = own.mount().options();
        Optional<String> stop = Stream.of("emergency_ro", "shutdown", "ro")
                .filter(options::contains)
                .findFirst();
        if (stop.isPresent()) {
            boolean meant = stop.get().equals("ro") && !own.isWritable() && !isLeftReadOnly(node.host(), own);
            return meant
                    ? List.of()
                    : List.of("/proc/1/mountinfo gives the file system at "
                            + own.mount().point() + " the option " + stop.get());
        }
        if (!own.isSystem() || !options.contains("errors=remount-ro")) {
            return List.of();
        }
        // Scratch may have been mounted again since its last error, and the system's file systems are not.
        String file = "/sys/fs/ext4/" + device + "/last_error_time";
        long lastError = MachineChecks.number(node.host(), file);
        boolean stopped = lastError > 0
                && HIDES_READ_ONLY
                        .matcher(node.host().value("/proc/sys/kernel/osrelease").orElse(""))
                        .matches()
                && node.get(HostFacts.BOOT)
                        .filter(boot -> boot.at().getEpochSecond() + 60 < lastError)
                        .isPresent();
        return stopped ? List.of(file + " is in this boot, and the mount has errors=remount-ro") : List.of();
    }

    /** Whether the boot should have made it writable, and did not, as after a failed fsck. */
    private static boolean isLeftReadOnly(HostRoot host, OwnMounts.Own own) throws IOException {
        if (!own.isSystem()) {
            return false;
        }
        // The rest of the file can hold credentials, so it is streamed and reaches no bundle.
        List<String> wanted = new ArrayList<>();
        host.forEachLine("/etc/fstab", line -> {
            String[] fields = line.strip().split("\\s+", 5);
            if (fields.length > 3
                    && !fields[0].startsWith("#")
                    && fields[1].equals(own.mount().point())) {
                wanted.addAll(List.of(fields[3].split(",", -1)));
            }
        });
        boolean writable = !wanted.isEmpty() && !wanted.contains("ro");
        if (writable) {
            host.keepForBundle("/etc/fstab", "none " + own.mount().point() + " auto defaults\n");
        }
        return writable;
    }

    /** An XFS that has shut down changes nothing in the mount table, but fails every stat. */
    private static boolean refusesStat(HostRoot host, MountLine mount) throws IOException {
        try {
            var unused = Files.getLastModifiedTime(host.resolve(mount.path()));
            return false;
        } catch (FileSystemException failure) {
            return "Input/output error".equals(failure.getReason());
        }
    }

    private static Finding finding(OwnMounts.Own own, String device, Instant since, List<String> evidence) {
        String type = own.mount().type();
        boolean shutDown = (type.equals("xfs") && !own.mount().options().contains("ro"))
                || evidence.stream().anyMatch(line -> line.contains("): shut down requested"));
        String repair = switch (type) {
            case "xfs" -> "`xfs_repair`";
            case "btrfs" -> "`btrfs check`";
            default -> "`fsck`";
        };
        return LaterReasons.finding(
                        "FileSystemReadOnly",
                        Severity.CRITICAL,
                        since,
                        own.title() + " (" + type + " on " + device + ") has "
                                + (shutDown ? "shut down, and refuses reads and writes" : "gone read-only"),
                        evidence,
                        "Drain the node and reboot it, and run " + repair + " if it does not mount. I/O errors before"
                                + " this in `dmesg` mean that the drive needs replacing.")
                .about(Subject.named(Subject.Kind.DISK, own.mount().point()));
    }
}
