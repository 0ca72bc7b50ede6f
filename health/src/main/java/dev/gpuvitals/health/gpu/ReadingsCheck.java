package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Observation.Mode;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.check.Telemetry.Gpu;
import dev.gpuvitals.health.check.Telemetry.Presence;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.check.internal.Unseen;
import dev.gpuvitals.health.driver.DriverGpus;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Applies a rule to each GPU's readings. A GPU whose readings stop keeps its findings: silence is no recovery. */
final class ReadingsCheck implements Check {
    private final Spec spec;
    private final Rule rule;

    /** The GPUs that the rule has found at fault since the source attached. */
    private final Set<PciAddress> faulted = new HashSet<>();

    private Duration attachedFor = Duration.ZERO;

    ReadingsCheck(String name, ConditionType condition, Duration grace, Rule rule) {
        this.spec = new Spec(name, condition, Duration.ofSeconds(5), grace).on(Trigger.GPU_NEWS);
        this.rule = rule;
    }

    @Override
    public Spec spec() {
        return spec;
    }

    @Override
    public boolean judgesOverTime() {
        return true;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        Telemetry telemetry = node.telemetry();
        if (telemetry.state() != Telemetry.State.UP || telemetry.lasted().compareTo(attachedFor) < 0) {
            faulted.clear();
            rule.forget();
        }
        attachedFor = telemetry.lasted();
        if (telemetry.state() != Telemetry.State.UP) {
            return DriverGpus.withoutTelemetry(node);
        }
        List<Finding> standing = node.standing(spec);
        Set<PciAddress> settled = standing.isEmpty() ? new HashSet<>() : VirtualMachineGpus.gpus(node);
        List<Finding> findings = new ArrayList<>();
        int judged = 0;
        for (Gpu gpu : telemetry.gpus()) {
            if (gpu.presence() != Presence.UP) {
                continue;
            }
            if (rule.appliesTo(gpu) && (node.mode() == Mode.CONTINUOUS || !rule.judgesRates())) {
                judged++;
                List<Finding> own = standing.isEmpty()
                        ? standing
                        : standing.stream()
                                .filter(finding -> gpu.pci().equals(finding.pci()))
                                .toList();
                for (Finding finding : rule.judge(node, gpu, own)) {
                    findings.add(finding.on(gpu.pci()));
                    faulted.add(gpu.pci());
                }
            }
            if (!standing.isEmpty()
                    && rule.seesAll(node, gpu)
                    && (faulted.contains(gpu.pci()) || attachedFor.compareTo(rule.warmUp(gpu)) >= 0)) {
                settled.add(gpu.pci());
            }
        }
        Outcome answer =
                judged == 0 ? nothingJudged(node) : Outcome.of(findings, "nothing wrong; GPUs judged: " + judged);
        return Unseen.keep(standing, finding -> !settled.contains(finding.pci()), answer);
    }

    private Outcome nothingJudged(Observation node) throws IOException {
        List<Gpu> gpus = node.telemetry().gpus();
        if (gpus.stream().noneMatch(gpu -> gpu.presence() == Presence.UP)
                && gpus.stream().anyMatch(gpu -> gpu.presence() == Presence.SILENT)
                && !node.get(DriverGpus.FACT).isEmpty()) {
            return new Outcome.Unknown("no GPU gives fresh readings");
        }
        return new Outcome.Skipped(
                rule.judgesRates() && node.mode() != Mode.CONTINUOUS
                        ? "one look cannot see a rate"
                        : "no GPU gives these readings");
    }

    /** A judgement of one GPU. Its clock is the time for which the source has been up, which never jumps. */
    interface Rule {
        /** The readings that it needs. */
        Set<Reading> readings();

        /** Whether the GPU has any of the readings that this rule needs. */
        default boolean appliesTo(Gpu gpu) {
            for (Reading reading : readings()) {
                if (gpu.readings().containsKey(reading)) {
                    return true;
                }
            }
            return false;
        }

        /** Judges one GPU, given its standing findings. */
        List<Finding> judge(Observation node, Gpu gpu, List<Finding> standing) throws IOException;

        /** Whether finding nothing would show that a standing finding is over. */
        default boolean seesAll(Observation node, Gpu gpu) {
            return Collections.disjoint(readings(), gpu.silent());
        }

        /** Whether it needs several rounds of readings to judge. */
        default boolean judgesRates() {
            return false;
        }

        /** How long it may take, once the source has attached, to find again what stood before. */
        default Duration warmUp(Gpu gpu) {
            return Duration.ZERO;
        }

        /** The source has gone or attached again, and the GPUs may have been reset in between. */
        default void forget() {}
    }
}
