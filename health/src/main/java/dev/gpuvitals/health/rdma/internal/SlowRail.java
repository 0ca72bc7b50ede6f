package dev.gpuvitals.health.rdma.internal;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.topology.internal.KnownRails;
import dev.gpuvitals.health.topology.internal.NodeTopology.Assigned;
import dev.gpuvitals.health.topology.internal.Port;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Judges an active rail's rate against its siblings' and its own best. Every collective runs at the slowest rail's. */
final class SlowRail {
    private SlowRail() {}

    static Optional<Finding> judge(Observation node, Assigned rail, List<Assigned> rails, KnownRails known) {
        int own = rail.link().megabits();
        // An EFA has no link to train: its rate is the instance type's.
        if (own == 0 || rail.port().layer() == Port.Layer.EFA) {
            return Optional.empty();
        }
        List<Assigned> faster = fasterSiblings(rail, rails);
        long siblings = siblings(rail, rails).count();
        int best = known.find(rail.port().id()).map(KnownRails.Rail::megabits).orElse(0);
        // A few faster ports may be so by design, or the first of an upgrade.
        boolean outvoted = !faster.isEmpty() && 2L * faster.size() >= siblings;
        if (!outvoted && best <= own) {
            return halfOfBond(node, rail, rails);
        }
        boolean certain = 2L * faster.size() > siblings || (!faster.isEmpty() && best > own);
        boolean mayBeMeant = siblings == 2 && best <= own && !isBadlyTrained(rail, faster.get(0));
        String against = faster.isEmpty()
                ? "it has run at " + best / 1000 + " Gb/sec"
                : faster.size() + " of its siblings " + (faster.size() == 1 ? "runs" : "run") + " at "
                        + faster.get(0).link().rate();
        Port port = rail.port();
        return Optional.of(RdmaChecks.finding(
                RdmaChecks.SLOW,
                certain ? Severity.CRITICAL : mayBeMeant ? Severity.INFO : Severity.WARNING,
                node,
                rail.subject(),
                rail.describe() + ", runs at " + rail.link().rate() + ", though " + against,
                List.of(port.folder() + "/rate reads " + rail.link().rate()),
                "Compare the speeds that the port and the switch allow (`mlxlink -d " + port.device()
                        + "` on NVIDIA's NICs), and reset the link. If it stays slow, have the cable or"
                        + " transceiver cleaned or replaced. If the rate is meant, "
                        + (faster.isEmpty()
                                ? "run `gpu-vitals clear`."
                                : "pass --rdma-roles " + port.device() + "=storage.")));
    }

    /** The second of two cards is often on an older fabric, for storage. It then has all its lanes, and a fair rate. */
    private static boolean isBadlyTrained(Assigned rail, Assigned faster) {
        return rail.port().layer() == Port.Layer.INFINIBAND
                && (rail.link().lanes() < faster.link().lanes()
                        || 8 * rail.link().megabits() < faster.link().megabits());
    }

    /** A bond stays active, and keeps giving the rate of one link. Some sites cable only one on every card. */
    private static Optional<Finding> halfOfBond(Observation node, Assigned rail, List<Assigned> rails) {
        List<String> lost = rail.link().lostMembers();
        if (rails.stream()
                .noneMatch(other -> !other.port().bond().isEmpty()
                        && other.link().lostMembers().size() < lost.size())) {
            return Optional.empty();
        }
        String names = String.join(" and ", lost);
        return Optional.of(RdmaChecks.finding(
                RdmaChecks.SLOW,
                Severity.WARNING,
                node,
                rail.subject(),
                rail.describe() + ", is a bond that has lost a link: " + names + " is down",
                List.of("operstate reads down for " + names + ", of "
                        + rail.port().bond()),
                "`ethtool " + lost.get(0) + "` gives the reason. Have its cable or transceiver reseated or"
                        + " replaced, and check the switch's port."));
    }

    static List<Assigned> fasterSiblings(Assigned rail, List<Assigned> rails) {
        int own = rail.link().megabits();
        return siblings(rail, rails)
                .filter(other -> other.link().megabits() > own)
                .toList();
    }

    /** The active ports in the same socket of the same part, itself included. */
    private static Stream<Assigned> siblings(Assigned rail, List<Assigned> rails) {
        Port port = rail.port();
        return rails.stream()
                .filter(other -> other.link().megabits() > 0
                        && other.port().layer() == port.layer()
                        && other.port().board().equals(port.board())
                        && other.port().socket().equals(port.socket()));
    }
}
