package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.check.Telemetry.Gpu;
import dev.gpuvitals.health.check.Telemetry.Presence;
import dev.gpuvitals.health.driver.DriverGpus;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Applies a rule to each GPU's readings. A GPU whose readings stop keeps its findings: silence is no recovery. */
final class ReadingsCheck implements Check {
    private final Spec spec;
    private final Rule rule;
    private final Map<PciAddress, List<Finding>> standing = new TreeMap<>();

    ReadingsCheck(String name, ConditionType condition, Duration grace, Rule rule) {
        this.spec = new Spec(name, condition, Duration.ofSeconds(5), grace);
        this.rule = rule;
    }

    @Override
    public Spec spec() {
        return spec;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        if (node.telemetry().state() != Telemetry.State.UP) {
            return DriverGpus.withoutTelemetry(node);
        }
        int judged = 0;
        List<Finding> findings = new ArrayList<>();
        for (Gpu gpu : node.telemetry().gpus()) {
            if (gpu.presence() == Presence.UP && rule.appliesTo(gpu)) {
                standing.put(gpu.pci(), rule.judge(node, gpu));
                judged++;
            }
            standing.getOrDefault(gpu.pci(), List.of()).forEach(finding -> findings.add(finding.on(gpu.pci())));
        }
        return judged == 0 && findings.isEmpty()
                ? new Outcome.Skipped("no GPU gives these readings")
                : Outcome.of(findings, "nothing wrong; GPUs judged: " + judged);
    }

    /** A judgement of one GPU from memory alone. */
    interface Rule {
        /** Whether the GPU has the readings that this rule needs. */
        boolean appliesTo(Gpu gpu);

        List<Finding> judge(Observation node, Gpu gpu);
    }
}
