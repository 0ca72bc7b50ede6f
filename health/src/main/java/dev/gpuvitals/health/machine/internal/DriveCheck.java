package dev.gpuvitals.health.machine.internal;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.internal.HandedLines;
import dev.gpuvitals.health.input.internal.Printable;
import dev.gpuvitals.health.machine.internal.NvmeControllers.Controller;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Subject;
import dev.gpuvitals.health.model.internal.LaterReasons;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Finds the local NVMe drives that have died, and weighs each by what lay on it. It is critical only if one of
 * the node's own file systems cannot go on without it.
 */
final class DriveCheck implements Check {
    /** The kernel logs a drive's death, and that line brings the next run forward. */
    private static final Spec SPEC = MachineChecks.spec("host-drives", Duration.ofSeconds(60));

    private static final int MAX_DEPTH = 6;

    /** A reset or a firmware update takes a minute or two. */
    private static final Duration LONGEST_RESET = Duration.ofMinutes(5);

    private final LongSupplier ticker;
    private final Map<String, Long> notLiveSince = new HashMap<>();

    /** What each controller was when it was last there, since a dead one may leave sysfs. */
    private final Map<String, Boolean> attached = new HashMap<>();

    /** The file system that was straight on each NVMe disk. systemd unmounts it when the disk goes. */
    private final Map<String, OwnMounts.Own> carried = new ConcurrentHashMap<>();

    DriveCheck(LongSupplier ticker) {
        this.ticker = ticker;
    }

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public boolean judgesOverTime() {
        return true;
    }

    @Override
    public boolean forget(Finding.Key key) {
        carried.keySet()
                .removeIf(disk -> Disks.driveOf(disk).equals(key.subject().name()));
        return false;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        Results results = new Results();
        Disks disks = node.get(Disks.FACT);
        NvmeControllers nvme = node.get(NvmeControllers.FACT);
        Round round = new Round(node, disks, nvme, dead(node, nvme, results));
        Map<String, OwnMounts.Own> mounted = new LinkedHashMap<>();
        // A namespace that has gone from a working drive was deleted on purpose, or is back under another name.
        carried.keySet()
                .removeIf(disk -> !disks.isGone(disk)
                        || nvme.ifRead(Disks.driveOf(disk))
                                .filter(Controller::isLive)
                                .isPresent());
        for (OwnMounts.Own own : node.get(OwnMounts.FACT)) {
            results.look(own.mount().point(), () -> mounted.put(Disks.nameOf(node.host(), own.mount()), own));
        }
        carried.forEach(mounted::putIfAbsent);
        mounted.forEach((device, own) -> results.look(mayLieBelow(device), () -> {
            if (device.startsWith("nvme")) {
                carried.put(device, own);
            }
            round.judge(device, own).forEach(results::add);
        }));
        round.dead.keySet().stream()
                .filter(this::isDrive)
                .forEach(drive -> results.add(round.finding(
                        drive,
                        Severity.WARNING,
                        "None of the node's own file systems is known to need it",
                        "Have it reseated or replaced. A power cycle of the node may bring it back.")));
        return nvme.names().isEmpty() && mounted.isEmpty() && round.dead.isEmpty()
                ? new Outcome.Skipped("this node has no NVMe drive, and no file system of its own on a disk")
                : results.outcome(
                        node.standing(SPEC),
                        "no drive has failed; NVMe controllers: " + nvme.names().size());
    }

    /** Any drive may be part of an array or a mapped device that cannot be read. */
    private static Predicate<Finding> mayLieBelow(String device) {
        return old -> device.matches("(?:md|dm-).*")
                || Disks.driveOf(device).equals(old.subject().name());
    }

    /** The evidence against each dead controller and failed array. */
    private Map<String, List<String>> dead(Observation node, NvmeControllers nvme, Results results) {
        notLiveSince.keySet().retainAll(nvme.names());
        Map<String, List<String>> dead = new TreeMap<>();
        HandedLines.of(node, SPEC).forEach((name, line) -> dead.put(name, new ArrayList<>(line.evidence())));
        for (String name : nvme.names()) {
            results.look(name, () -> {
                Controller controller = nvme.get(name).orElseThrow();
                if (controller.kind() == NvmeControllers.Kind.UNIDENTIFIED) {
                    attached.remove(name);
                } else {
                    attached.put(name, controller.kind() == NvmeControllers.Kind.VOLUME);
                }
                String file = NvmeControllers.FOLDER + name + "/state";
                String state = controller.state();
                long now = ticker.getAsLong();
                if (controller.isLive()) {
                    notLiveSince.remove(name);
                    dead.remove(name);
                } else if (state.equals("dead")
                        || now - notLiveSince.computeIfAbsent(name, first -> now) > LONGEST_RESET.toNanos()) {
                    dead.computeIfAbsent(name, first -> new ArrayList<>()).add(file + " is " + Printable.escape(state));
                }
            });
        }
        return dead;
    }

    /** Where volumes are attached as NVMe, a controller that was never identified may have been a pod's. */
    private boolean isDrive(String controller) {
        return controller.startsWith("nvme") && !attached.getOrDefault(controller, attached.containsValue(true));
    }

    /**
     * What a device has lost.
     *
     * @param isFatal whether it cannot go on without those drives
     */
    private record Loss(Set<String> drives, boolean isFatal) {
        static final Loss NONE = new Loss(Set.of(), false);
    }

    private final class Round {
        final Observation node;
        final Disks disks;
        final NvmeControllers nvme;
        final Map<String, List<String>> dead;

        Round(Observation node, Disks disks, NvmeControllers nvme, Map<String, List<String>> dead) {
            this.node = node;
            this.disks = disks;
            this.nvme = nvme;
            this.dead = dead;
        }

        List<Finding> judge(String device, OwnMounts.Own own) throws IOException {
            Loss loss = lossOf(device, 0);
            if (loss.drives().isEmpty() || !(own.isSystem() || disks.isLocal(device) || wasLocal(loss))) {
                return List.of();
            }
            // btrfs may have copies on drives that its mount does not name. Without them it turns read-only.
            boolean fatal = loss.isFatal() && !own.mount().type().equals("btrfs");
            String place = own.title() + " (" + device + ")";
            return loss.drives().stream()
                    .filter(drive -> own.isSystem() || !attached.getOrDefault(drive, false))
                    .map(drive -> fatal
                            ? finding(
                                    drive,
                                    Severity.CRITICAL,
                                    place + " cannot work without it",
                                    "Drain the node and power cycle it. If the drive stays away or fails again, have it"
                                            + " replaced, and make the file system anew.")
                            : finding(
                                    drive,
                                    Severity.WARNING,
                                    place + " still works, with less redundancy",
                                    "Have the drive replaced and the array rebuilt. /proc/mdstat, `lvs` or `btrfs"
                                            + " filesystem show` lists the members."))
                    .toList();
        }

        /** For drives that have gone: they were seen to be local, or the PCIe driver gave them up. */
        private boolean wasLocal(Loss loss) {
            return loss.drives().stream()
                    .allMatch(drive -> drive.startsWith("nvme")
                            && !nvme.names().contains(drive)
                            && !attached.getOrDefault(drive, !dead.containsKey(drive)));
        }

        Finding finding(String drive, Severity severity, String effect, String remedy) {
            String what = drive.startsWith("md")
                    ? "RAID array " + drive + " has lost a drive"
                    : (drive.startsWith("nvme") ? "NVMe drive " : "Drive ") + drive + addressOf(drive) + " has failed";
            List<String> evidence =
                    dead.getOrDefault(drive, List.of("it is not in /sys/block, or /proc/mdstat shows a failed member"));
            return LaterReasons.finding("DriveFailed", severity, node.now(), what + ". " + effect, evidence, remedy)
                    .about(Subject.named(Subject.Kind.DISK, drive));
        }

        private String addressOf(String drive) {
            return nvme.ifRead(drive)
                    .map(Controller::address)
                    .filter(address -> address.matches("[\\p{XDigit}:.]{12,16}"))
                    .map(address -> " at " + address)
                    .orElse("");
        }

        private Loss lossOf(String device, int depth) throws IOException {
            List<String> parts = depth < MAX_DEPTH ? disks.parts(device) : List.of();
            if (parts.isEmpty()) {
                return lossOfDisk(device);
            }
            Optional<MdArray> array = disks.array(device);
            Set<String> drives = new TreeSet<>();
            int unnoticed = 0;
            for (String part : parts) {
                Loss loss = lossOf(part, depth + 1);
                boolean faulty = array.isPresent() && array.get().faulty().contains(part);
                drives.addAll(faulty && loss.drives().isEmpty() ? Set.of(Disks.driveOf(part)) : loss.drives());
                unnoticed += loss.isFatal() && !faulty ? 1 : 0;
            }
            if (array.isEmpty()) {
                return new Loss(drives, unnoticed > 0 && !disks.isRedundant(device));
            }
            MdArray md = array.get();
            boolean broken = md.isBroken() || dead.containsKey(Disks.diskOf(device));
            if (drives.isEmpty() && (broken || (md.missing() > 0 && !md.isRebuilding()))) {
                drives.add(Disks.diskOf(device));
            }
            // A level with no redundancy counts no members, and keeps a failed one in its place.
            // The member that is being rebuilt counts as missing already, and may be the one that died.
            int lost = md.isRebuilding()
                    ? Math.max(unnoticed, md.missing())
                    : unnoticed
                            + Math.max(
                                    md.missing(),
                                    md.tolerance() == 0 ? md.faulty().size() : 0);
            return new Loss(drives, broken || lost > md.tolerance());
        }

        private Loss lossOfDisk(String device) throws IOException {
            if (disks.isGone(device)) {
                return new Loss(Set.of(Disks.driveOf(device)), true);
            }
            List<String> controllers = dead.isEmpty() ? List.of() : disks.controllers(device);
            return !controllers.isEmpty() && dead.keySet().containsAll(controllers)
                    ? new Loss(new TreeSet<>(controllers), true)
                    : Loss.NONE;
        }
    }
}
