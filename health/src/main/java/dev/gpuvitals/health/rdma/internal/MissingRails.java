package dev.gpuvitals.health.rdma.internal;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.model.Action;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Subject;
import dev.gpuvitals.health.topology.internal.KnownRails;
import dev.gpuvitals.health.topology.internal.Link;
import dev.gpuvitals.health.topology.internal.NodeTopology;
import dev.gpuvitals.health.topology.internal.NodeTopology.Assigned;
import dev.gpuvitals.health.topology.internal.TopologyWatch;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** Finds the rails that should be there: by the user's count, by memory, or by the shape of the node. */
final class MissingRails {
    /** A reset of the firmware, or a reload of the driver, takes the devices away one by one. */
    private static final Duration RESET = Duration.ofSeconds(40);

    /** The Network Operator unloads the driver for minutes while it installs another. */
    private static final Duration RELOAD = Duration.ofMinutes(10);

    private static final String POWER_CYCLE = "Drain and power-cycle the node. If the NIC does not return, have it"
            + " reseated or replaced; in a cloud, replace the instance. If it was removed on purpose, ";
    private static final String CLEAR = "run `gpu-vitals clear`.";

    /** For a rail whose address nobody knows. It names no device, so any NIC's failure can explain it. */
    private static final Subject SOME_NIC = Subject.named(Subject.Kind.NIC, "rails");

    private List<Assigned> bare = List.of();
    private Instant bareSince = Instant.EPOCH;

    /** The consumer is told what cannot be judged yet. */
    List<Finding> find(
            Observation node, NodeTopology topology, KnownRails known, List<Finding> standing, Consumer<String> unseen)
            throws IOException {
        List<Assigned> rails = topology.rails();
        List<Finding> findings = new ArrayList<>(withoutDevice(node, rails, known, standing, unseen));
        OptionalInt given = node.settings().expectedRails();
        int wanted = given.orElse(rails.size() + topology.gone().size());
        String tally = "the node has " + rails.size() + " of the " + wanted + " rails that "
                + (given.isPresent() ? "--expected-rails asks for" : "it had before");
        String remedy = POWER_CYCLE + (given.isPresent() ? "lower --expected-rails." : CLEAR);
        if (rails.size() < wanted && topology.gone().size() == wanted - rails.size()) {
            for (KnownRails.Rail gone : topology.gone()) {
                String message = gone.describe() + ", is missing from the PCI bus: " + tally;
                findings.add(finding(node, Severity.CRITICAL, gone.subject(), message, rails)
                        .withRemedy(Action.REBOOT, remedy));
            }
        } else if (rails.size() < wanted) {
            findings.add(finding(node, Severity.CRITICAL, SOME_NIC, "A compute rail is missing: " + tally, rails)
                    .withRemedy(Action.REBOOT, "`gpu-vitals topology` shows each port. " + remedy));
        } else if (given.isEmpty()) {
            CardShortage.of(topology, known).ifPresent(gap -> {
                String message = "A compute NIC " + (gap.severity() == Severity.INFO ? "may be" : "is") + " missing"
                        + (gap.lacking().isEmpty() ? "" : " beside " + NodeTopology.names(gap.lacking()))
                        + ": the node has " + gap.cards() + " where its "
                        + topology.gpus().size()
                        + " GPUs call for " + gap.expected();
                findings.add(
                        finding(node, gap.severity(), SOME_NIC, message, rails).withRemedy(Action.REBOOT, remedy));
            });
        }
        return findings;
    }

    /** Takes the node as complete without that rail. A dead card in its slot is still seen, and stays. */
    static boolean forget(Subject cleared, NodeTopology topology, TopologyWatch memory) {
        List<Assigned> rails = topology.rails();
        boolean noDriver = cleared.equals(Subject.NODE);
        if (!noDriver
                && !cleared.equals(SOME_NIC)
                && topology.gone().stream().noneMatch(gone -> gone.subject().equals(cleared))
                && rails.stream()
                        .noneMatch(rail -> rail.basis() == NodeTopology.Basis.REMEMBERED
                                && rail.port().pci().equals(cleared.pci()))) {
            return false;
        }
        memory.remember(known -> new KnownRails(
                known.without(rail -> noDriver || rail.subject().equals(cleared))
                        .rails(),
                rails.size()));
        return true;
    }

    /** The rails whose card is on the bus, and has no RDMA device. */
    private List<Finding> withoutDevice(
            Observation node, List<Assigned> rails, KnownRails known, List<Finding> standing, Consumer<String> unseen)
            throws IOException {
        List<Assigned> now = rails.stream()
                .filter(rail -> rail.link().state() == Link.State.MISSING)
                .toList();
        if (!now.equals(bare) || node.now().isBefore(bareSince)) {
            bare = now;
            bareSince = node.now();
        }
        if (now.isEmpty()) {
            return List.of();
        }
        boolean all = now.size() == rails.size();
        List<Finding> findings = all
                ? List.of(noDriver(node, rails))
                : now.stream().map(rail -> noDevice(node, rail, known, rails)).toList();
        boolean mayReturn = (all && RdmaChecks.isYoungerThan(node.settings().driverGrace(), node))
                || (node.mode() == Observation.Mode.CONTINUOUS
                        && node.now().isBefore(bareSince.plus(all ? RELOAD : RESET)));
        if (!mayReturn) {
            return findings;
        }
        unseen.accept(now.size() + " of the rails have no RDMA device; their driver may be starting");
        return findings.stream()
                .filter(finding -> standing.stream().anyMatch(held -> held.key().equals(finding.key())))
                .toList();
    }

    private static Finding noDriver(Observation node, List<Assigned> rails) {
        String message = "No compute rail has an RDMA device, though the NICs are on the PCI bus: their driver is"
                + " not loaded";
        return finding(node, Severity.CRITICAL, Subject.NODE, message, rails)
                .withRemedy(
                        Action.FIX_SOFTWARE,
                        "Load the NICs' RDMA driver (mlx5_ib, efa or bnxt_re), or look at the Network Operator's driver"
                                + " pod. After a kernel update, OFED must be built again. If the node no longer uses"
                                + " RDMA, " + CLEAR);
    }

    private static Finding noDevice(Observation node, Assigned rail, KnownRails known, List<Assigned> rails) {
        Optional<KnownRails.Rail> earlier = known.find(rail.port().id());
        String pci = rail.port().pci();
        return finding(
                        node,
                        Severity.CRITICAL,
                        earlier.map(KnownRails.Rail::subject).orElseGet(rail::subject),
                        earlier.map(KnownRails.Rail::describe).orElseGet(rail::describe)
                                + ", is on the PCI bus, but its RDMA device is missing",
                        rails)
                .withRemedy(
                        Action.REBOOT,
                        "`dmesg | grep " + pci + "` shows why its driver gave it up. " + POWER_CYCLE
                                + "pass --rdma-roles " + pci + "=unused.");
    }

    private static Finding finding(
            Observation node, Severity severity, Subject subject, String message, List<Assigned> rails) {
        List<String> present = rails.stream()
                .map(rail -> rail.port().name())
                .filter(name -> !name.isEmpty())
                .toList();
        return RdmaChecks.finding(
                RdmaChecks.MISSING,
                severity,
                node,
                subject,
                message,
                List.of("rails in /sys/class/infiniband: " + present),
                "");
    }
}
