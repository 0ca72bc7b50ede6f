package dev.gpuvitals.health.machine.internal;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.internal.CounterWindow;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Subject;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.topology.internal.DeviceReads;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** The memory controllers' error counts, which outlast the kernel's records of the errors. */
final class MemoryCheck implements Check {
    private static final Spec SPEC = MachineChecks.spec("host-memory", Duration.ofSeconds(60));
    private static final String EDAC = "/sys/devices/system/edac/mc/";
    private static final String UNCORRECTED = "HostMemoryError";

    /** It has no name, since each part of the kernel that logs one error calls the place something else. */
    private static final Subject MEMORY = new Subject(Subject.Kind.MEMORY, null, null, 0, null, null);

    private static final int MANY_AN_HOUR = 30;

    /** One event can be counted as hundreds, so a rate must show in several looks. */
    private static final int RISES = 3;

    private final LongSupplier ticker;
    private final Map<String, CounterWindow> corrected = new ConcurrentHashMap<>();
    private final Map<String, Long> lastSeen = new ConcurrentHashMap<>();
    private final Map<String, Long> cleared = new ConcurrentHashMap<>();

    MemoryCheck(LongSupplier ticker) {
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
        if (!key.reasonName().equals(UNCORRECTED)) {
            return false;
        }
        cleared.putAll(lastSeen);
        return true;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        List<String> controllers = node.host().list(EDAC, name -> name.matches("mc\\d{1,4}"));
        if (controllers.isEmpty()) {
            return new Outcome.Skipped("no EDAC driver counts memory errors here, so only the kernel's records tell");
        }
        Results results = new Results();
        List<Results.Look> answers = DeviceReads.of(node.host())
                .each(
                        controllers,
                        controller -> EDAC + controller,
                        controller -> {
                            List<Finding> found = Stream.of(uncorrected(node, controller), corrected(node, controller))
                                    .flatMap(Optional::stream)
                                    .toList();
                            return () -> found.forEach(results::add);
                        },
                        (controller, why) -> () -> {
                            throw new IOException(controller + ": " + why);
                        });
        // A finding's subject does not say which controller it came from.
        answers.forEach(answer -> results.look(any -> true, answer));
        return results.outcome(node.standing(SPEC), "no uncorrected error on " + controllers.size() + " controllers");
    }

    private Optional<Finding> uncorrected(Observation node, String controller) throws IOException {
        String file = EDAC + controller + "/ue_count";
        long counted = MachineChecks.number(node.host(), file);
        long count = counted == 0 ? 0 : counted - spurious(node.host(), controller);
        lastSeen.put(controller, count);
        cleared.computeIfPresent(controller, (same, before) -> count < before ? null : before);
        if (count <= cleared.getOrDefault(controller, 0L)) {
            return Optional.empty();
        }
        String message =
                "The host's memory has had " + count + (count == 1 ? " uncorrected error" : " uncorrected errors")
                        + " on " + place(node.host(), controller, "ue");
        return Optional.of(LaterReasons.finding(
                        UNCORRECTED,
                        Severity.CRITICAL,
                        node.now(),
                        message,
                        List.of(file + " is " + counted),
                        "Drain the node, and have that module tested or replaced. The BMC's event log names its slot.")
                .about(MEMORY));
    }

    /** A desktop's controller counts errors on no module even without ECC memory. The log's rows skip those too. */
    private static long spurious(HostRoot host, String controller) throws IOException {
        return host.value(EDAC + controller + "/mc_name").orElse("").startsWith("IE31200")
                ? MachineChecks.number(host, EDAC + controller + "/ue_noinfo_count")
                : 0;
    }

    private Optional<Finding> corrected(Observation node, String controller) throws IOException {
        String file = EDAC + controller + "/ce_count";
        long count = MachineChecks.number(node.host(), file);
        CounterWindow hour = corrected.computeIfAbsent(controller, name -> new CounterWindow(Duration.ofHours(1)));
        hour.add(Duration.ofNanos(ticker.getAsLong()), count);
        if (hour.increase() < MANY_AN_HOUR || hour.rises() < RISES) {
            return Optional.empty();
        }
        return Optional.of(LaterReasons.finding(
                        "HostMemoryDegraded",
                        Severity.WARNING,
                        node.now(),
                        "The host's memory keeps correcting errors on " + place(node.host(), controller, "ce"),
                        List.of(file + " rose by " + hour.increase() + " within an hour"),
                        "No data was lost. Have that module replaced at the next drain.")
                .about(MEMORY));
    }

    /** The module with the most errors of a kind. AMD's drivers have ranks where the others have DIMMs. */
    private static String place(HostRoot host, String controller, String kind) throws IOException {
        String place = "memory controller " + controller;
        long most = 0;
        for (String module : host.list(EDAC + controller, name -> name.matches("(?:dimm|rank)\\d+"))) {
            String folder = EDAC + controller + "/" + module;
            long count = MachineChecks.number(host, folder + "/dimm_" + kind + "_count");
            if (count > most) {
                most = count;
                String label = host.value(folder + "/dimm_label").orElse("");
                place = (label.matches("[ -~]{1,80}") ? "DIMM " + label : module) + " of " + controller;
            }
        }
        return place;
    }
}
