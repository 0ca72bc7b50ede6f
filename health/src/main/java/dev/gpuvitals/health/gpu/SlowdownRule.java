package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Observation.Mode;
import dev.gpuvitals.health.check.Telemetry.Gpu;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Clocks held down by heat, the chassis or the board itself. A busy GPU normally runs at its software power cap. */
final class SlowdownRule implements ReadingsCheck.Rule {
    static final Duration SUSTAINED = Duration.ofSeconds(30);

    static final long IDLE = 0x1;

    /** Set beside each of the two hardware reasons, and alone when the board's own power protection trips. */
    private static final long HARDWARE = 0x8;

    private static final long SOFTWARE_THERMAL = 0x20;
    private static final long HARDWARE_THERMAL = 0x40;
    private static final long POWER_BRAKE = 0x80;

    /** A limit below this is no temperature: newer GPUs also state their limits as margins, such as -2. */
    private static final long LOWEST_LIMIT_CELSIUS = 60;

    @Override
    public Set<Reading> readings() {
        return Set.of(Reading.CLOCK_EVENT_REASONS);
    }

    @Override
    public boolean appliesTo(Gpu gpu) {
        return gpu.readings().containsKey(Reading.CLOCK_EVENT_REASONS)
                || gpu.readings().containsKey(Reading.SLOWDOWN_CELSIUS);
    }

    @Override
    public List<Finding> judge(Observation node, Gpu gpu, List<Finding> standing) {
        long reasons = gpu.reading(Reading.CLOCK_EVENT_REASONS).orElse(0);
        // A hot GPU under load touches the software limit now and then, so a single look cannot count it.
        boolean software = (reasons & (SOFTWARE_THERMAL | IDLE)) == SOFTWARE_THERMAL && node.mode() == Mode.CONTINUOUS;
        boolean hardware = (reasons & HARDWARE_THERMAL) != 0;
        List<Finding> findings = new ArrayList<>();
        long limit = gpu.reading(Reading.SLOWDOWN_CELSIUS).orElse(0);
        boolean pastLimit = limit >= LOWEST_LIMIT_CELSIUS
                && gpu.reading(Reading.TEMPERATURE_CELSIUS).orElse(0) >= limit;
        if (software || hardware || pastLimit) {
            List<String> evidence = new ArrayList<>();
            if (software || hardware) {
                evidence.add("clock event reason: " + (hardware ? "hardware" : "software") + " thermal slowdown");
            }
            gpu.reading(Reading.TEMPERATURE_CELSIUS)
                    .ifPresent(degrees -> evidence.add("temperature: " + degrees + " C"));
            findings.add(Finding.of(
                    Reason.THERMAL_SLOWDOWN,
                    Severity.WARNING,
                    node.now(),
                    "GPU " + gpu.pci()
                            + (pastLimit
                                    ? " has reached its slowdown temperature of " + limit + " C"
                                    : " is slowed down by heat"),
                    evidence,
                    "Check the inlet temperature, the fans and the airflow or coolant. If only this GPU is hot, have"
                            + " its heat sink looked at."));
        }
        if ((reasons & POWER_BRAKE) != 0) {
            findings.add(Finding.of(
                    Reason.POWER_BRAKE,
                    Severity.WARNING,
                    node.now(),
                    "GPU " + gpu.pci() + " is slowed down by the chassis's power brake",
                    List.of("clock event reason: hardware power brake slowdown"),
                    "Check the power supplies, their feeds and any power cap, starting from the BMC's event log."));
        }
        if ((reasons & (HARDWARE | HARDWARE_THERMAL | POWER_BRAKE)) == HARDWARE && !pastLimit) {
            findings.add(LaterReasons.finding(
                    "HardwareSlowdown",
                    Severity.WARNING,
                    node.now(),
                    "GPU " + gpu.pci() + " has cut its own clocks to half or less, and does not say why",
                    List.of("clock event reason: hardware slowdown"),
                    "A change of clocks shows this for a moment. If `nvidia-smi -q -d PERFORMANCE` keeps"
                            + " showing it, check the GPU's power cables and the power supplies."));
        }
        return findings;
    }
}
