package dev.gpuvitals.health.rdma.internal;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.model.Action;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.topology.internal.Link;
import dev.gpuvitals.health.topology.internal.NodeTopology;
import dev.gpuvitals.health.topology.internal.NodeTopology.Assigned;
import dev.gpuvitals.health.topology.internal.Port;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Says why a rail is not active. */
final class InactiveRail {
    private static final Pattern FLAGS = Pattern.compile("0x\\p{XDigit}{1,7}");
    private static final int IFF_UP = 1;

    private InactiveRail() {}

    static Finding judge(Observation node, Assigned rail, List<Assigned> rails) {
        Link link = rail.link();
        Port port = rail.port();
        boolean everyRail = rails.size() > 1
                && rails.stream()
                        .allMatch(other -> other.link().hasPartner() == link.hasPartner()
                                && other.link().state() != Link.State.ACTIVE);
        String state = link.state().name();
        List<String> evidence = List.of(
                port.folder() + ": state " + state + ", phys_state " + link.physical(),
                "it counts as a rail: " + rail.basis().words());
        if (link.hasPartner()) {
            String message = rail.describe() + ", has a link but stays in " + state
                    + ": no subnet manager has made it active" + (everyRail ? ", nor any other rail" : "");
            return RdmaChecks.finding(
                    RdmaChecks.NOT_CONFIGURED,
                    Severity.CRITICAL,
                    node,
                    rail.subject(),
                    message,
                    evidence,
                    "Check with `sminfo -C " + port.device() + "` that a subnet manager (opensm, UFM or a"
                            + " switch's own) runs on this fabric, and look in its log for why it leaves this"
                            + " port out. Check that the cable goes to the right fabric.");
        }
        long inOtherMode = rails.stream()
                .map(Assigned::port)
                .filter(other -> other.layer() != port.layer() && other.board().equals(port.board()))
                .count();
        if (2 * inOtherMode > rails.size() && !port.board().isEmpty()) {
            String message = rail.describe() + ", is down, and its link layer is "
                    + port.layer().label() + ", unlike its siblings'";
            return RdmaChecks.finding(
                            RdmaChecks.DOWN,
                            Severity.CRITICAL,
                            node,
                            rail.subject(),
                            message,
                            evidence,
                            "Compare LINK_TYPE_P1 in `mlxconfig -d " + port.pci() + " query` with a sibling's, set it"
                                    + " the same, and reboot.")
                    .withAction(Action.FIX_SOFTWARE);
        }
        Optional<String> bySoftware = heldDown(node.host(), port);
        if (bySoftware.isPresent()) {
            String message = rail.describe() + ", is down, and its interface " + bySoftware.get();
            return RdmaChecks.finding(
                            RdmaChecks.DOWN,
                            Severity.WARNING,
                            node,
                            rail.subject(),
                            message,
                            evidence,
                            "Set the interface up with `ip link set "
                                    + (port.netdev().isEmpty() ? "NAME" : port.netdev())
                                    + " up`, and check the network configuration that should have done so.")
                    .withAction(Action.FIX_SOFTWARE)
                    .asAdvisory();
        }
        String message = rail.describe() + ", is down" + (link.physical().isEmpty() ? "" : " (" + link.physical() + ")")
                + (everyRail ? ", like every other rail" : "");
        String wayOut = rail.basis() == NodeTopology.Basis.REMEMBERED
                ? "run `gpu-vitals clear`."
                : "pass --rdma-roles " + port.device() + "=unused.";
        return RdmaChecks.finding(
                RdmaChecks.DOWN,
                Severity.CRITICAL,
                node,
                rail.subject(),
                message,
                evidence,
                advice(rail, everyRail) + " If the port is out of use on purpose, " + wayOut);
    }

    private static String advice(Assigned rail, boolean everyRail) {
        if (rail.port().layer() == Port.Layer.EFA) {
            return "Stop and start the instance, so that it moves to other hardware, and report it to AWS.";
        }
        if (everyRail) {
            return "Check the switches that this node is cabled to, before any of its own parts.";
        }
        if (rail.port().layer() == Port.Layer.INFINIBAND
                && rail.link().physical().equals("Disabled")) {
            return "Ask whether the fabric's manager or an administrator disabled the port, and check that its cable is"
                    + " plugged in.";
        }
        if (rail.link().physical().equals("LinkUp")) {
            return "The cable has a link. In a virtual machine, ask the provider to check the function's GUID and state.";
        }
        return "Drain the node. `mlxlink -d " + rail.port().device() + "` gives the reason on NVIDIA's NICs. Have the"
                + " cable or transceiver reseated or replaced, and check the switch's port.";
    }

    /** A RoCE port follows its interface, which a pod may hold, or may have handed back down. */
    private static Optional<String> heldDown(HostRoot host, Port port) {
        try {
            if (port.layer() != Port.Layer.ETHERNET || !host.exists(port.interfaces())) {
                return Optional.empty();
            }
            List<String> names = host.list(port.interfaces());
            if (names.isEmpty()) {
                return Optional.of("is in another network namespace");
            }
            return host.value(port.interfaces() + "/" + (names.contains(port.netdev()) ? port.netdev() : names.get(0))
                            + "/flags")
                    .filter(FLAGS.asMatchPredicate())
                    .filter(flags -> (Integer.decode(flags) & IFF_UP) == 0)
                    .map(flags -> "has not been set up");
        } catch (IOException unreadable) {
            return Optional.empty(); // The port is down either way.
        }
    }
}
