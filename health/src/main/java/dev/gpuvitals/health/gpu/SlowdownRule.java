package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Observation.Mode;
import dev.gpuvitals.health.check.Telemetry.Gpu;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Clocks held down by heat or by the chassis. The software power cap is how a busy GPU normally runs. */
final class SlowdownRule implements ReadingsCheck.Rule {
    static final Duration SUSTAINED = Duration.ofSeconds(30);

    static final long IDLE = 0x1;

    private static final long SOFTWARE_THERMAL = 0x20;
    private static final long HARDWARE_THERMAL = 0x40;
    private static final long POWER_BRAKE = 0x80;

    @Override
    public Set<Reading> readings() {
        return Set.of(Reading.CLOCK_EVENT_REASONS);
    }

    @Override
    public List<Finding> judge(Observation node, Gpu gpu, List<Finding> standing) {
        long reasons = gpu.reading(Reading.CLOCK_EVENT_REASONS).orElse(0);
        // A hot GPU under load touches the software limit now and then, so a single look cannot count it.
        boolean software = (reasons & (SOFTWARE_THERMAL | IDLE)) == SOFTWARE_THERMAL && node.mode() == Mode.CONTINUOUS;
        boolean hardware = (reasons & HARDWARE_THERMAL) != 0;
        List<Finding> findings = new ArrayList<>();
        if (software || hardware) {
            List<String> evidence = new ArrayList<>();
            evidence.add("clock event reason: " + (hardware ? "hardware" : "software") + " thermal slowdown");
            gpu.reading(Reading.TEMPERATURE_CELSIUS)
                    .ifPresent(degrees -> evidence.add("temperature: " + degrees + " C"));
            findings.add(Finding.of(
                    Reason.THERMAL_SLOWDOWN,
                    Severity.WARNING,
                    node.now(),
                    "GPU " + gpu.pci() + " is slowed down by heat",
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
        return findings;
    }
}
