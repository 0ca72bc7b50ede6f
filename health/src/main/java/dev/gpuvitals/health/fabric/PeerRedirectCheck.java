package dev.gpuvitals.health.fabric;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.internal.Unseen;
import dev.gpuvitals.health.driver.DriverGpus;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.PciDevice;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.pcie.internal.FunctionReads;
import dev.gpuvitals.health.pcie.internal.Guest;
import dev.gpuvitals.health.topology.internal.NodeTopology;
import dev.gpuvitals.health.topology.internal.PciPlace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * CUDA does not support PCIe peer-to-peer traffic through a translating IOMMU on bare metal. Where a bridge's Access
 * Control Services send it there, NCCL hangs or copies arrive corrupt, and the kernel may log nothing. With no
 * translation it arrives, but peers on one switch then share its uplink in both directions.
 */
final class PeerRedirectCheck implements Check {
    private static final Spec SPEC =
            new Spec("pcie-acs", ConditionType.DEGRADED, Duration.ofMinutes(5), Duration.ZERO).on(Trigger.SCHEDULE);

    private static final int CONFIG_BYTES = 4096;
    private static final int UNPRIVILEGED_BYTES = 64;
    private static final int EXTENDED_CAPABILITIES = 0x100;
    private static final int AMD = 0x1022;
    private static final int ACS = 0x000d;

    /** P2P Request Redirect and P2P Completion Redirect. Source validation alone moves no traffic. */
    private static final int REDIRECTS = 0x000c;

    /** Direct Translated P2P, with which a NIC that uses ATS reaches its GPU in spite of the redirects. */
    private static final int DIRECT_TRANSLATED = 0x0040;

    /** GeForce cards have no peer-to-peer over PCIe, and Grace systems are built to run with their IOMMU. */
    private static final Pattern EXEMPT = Pattern.compile("Model:.*(?:GeForce|\\bG[HB]\\d00)");

    /** Cards for inference and desktops, which mostly work each alone. */
    private static final Pattern ALONE = Pattern.compile("Model:.*\\b(?:[PTL]4|A2|A16|M10)\\b");

    private static final Pattern ON_NVLINK = Pattern.compile("Model:.*(?:SXM|HBM3|\\bNVL\\b|\\bH200|\\bB\\d00)");
    private static final Pattern CHOSEN = Pattern.compile("\\bpci=(?:\\S*,)?config_acs=");

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        HostRoot host = node.host();
        FunctionReads reads = new FunctionReads(host, "acs");
        List<Route> routes = routes(node, reads);
        if (routes.isEmpty()) {
            return Unseen.keep(
                    node.standing(SPEC),
                    standing -> !reads.failures().isEmpty(),
                    new Outcome.Skipped(
                            "no peer traffic crosses a PCIe switch or a translating IOMMU" + reads.failures()));
        }
        if (node.get(Guest.FACT)) {
            return new Outcome.Skipped("a virtual machine needs ACS");
        }
        Map<String, byte[]> configs = reads.each(
                routes.stream()
                        .flatMap(route -> route.ports().stream())
                        .distinct()
                        .toList(),
                bridge -> bridge,
                bridge -> reads.config(bridge, CONFIG_BYTES));
        if (node.mode() != Observation.Mode.OFFLINE
                && configs.values().stream().anyMatch(config -> config.length == UNPRIVILEGED_BYTES)) {
            String why = "reading a bridge's ACS settings needs CAP_SYS_ADMIN";
            // With nothing at stake but speed, a healthy node must not turn Unknown for want of that right.
            return routes.stream().anyMatch(route -> route.translated() && route.harmful())
                    ? new Outcome.Unknown(why)
                    : new Outcome.Skipped(why);
        }
        Map<Route, String> redirected = new LinkedHashMap<>();
        boolean harmful = false;
        for (Route route : routes) {
            for (String bridge : route.ports()) {
                int control =
                        acsControl(configs.getOrDefault(bridge, new byte[0])).orElse(0);
                boolean direct = route.ofRail() && (control & DIRECT_TRANSLATED) != 0;
                if ((control & REDIRECTS) != 0 && (route.translated() || !direct)) {
                    harmful |= route.harmful() && !direct;
                    redirected.putIfAbsent(
                            route,
                            String.format(
                                    Locale.ROOT,
                                    "bridge %s has ACS control 0x%04x, %s",
                                    bridge,
                                    control,
                                    route.where()));
                }
            }
        }
        if (!redirected.isEmpty()) {
            return Outcome.failed(finding(node, redirected, harmful && !wasChosen(host)));
        }
        boolean sawAll = reads.failures().isEmpty() && configs.values().stream().allMatch(config -> config.length > 0);
        return Unseen.keep(
                node.standing(SPEC),
                standing -> !sawAll,
                new Outcome.Passed("no bridge above a GPU or a rail redirects peer traffic" + reads.failures()));
    }

    /** NVIDIA's guides set ACS port by port in this way, for NICs that need some of it. */
    private static boolean wasChosen(HostRoot host) throws IOException {
        List<String> lines = new ArrayList<>();
        host.forEachLine("/proc/cmdline", lines::add);
        boolean chosen = lines.stream().anyMatch(CHOSEN.asPredicate());
        if (chosen) {
            // The rest of the command line may hold secrets.
            host.keepForBundle("/proc/cmdline", "pci=config_acs=");
        }
        return chosen;
    }

    private static List<Route> routes(Observation node, FunctionReads reads) throws IOException {
        HostRoot host = node.host();
        NodeTopology topology = node.get(NodeTopology.FACT);
        List<PciDevice> driven = node.get(DriverGpus.FACT);
        boolean hasSwitches = !node.get(HostFacts.PCI).switches().isEmpty();
        boolean hasRdma = !host.list("/sys/class/infiniband").isEmpty();
        List<PciPlace> places = topology.gpus().stream()
                .filter(gpu -> driven.contains(gpu.device()))
                .toList();
        Map<PciPlace, Gpu> read = reads.each(places, PciPlace::name, place -> Gpu.read(host, place, hasSwitches));
        // GPUs that reach each other over NVLink have PCIe peers only in RDMA adapters.
        List<Gpu> gpus = read.values().stream()
                .filter(gpu -> gpu.isJudged() && (!gpu.linked() || hasRdma))
                .toList();
        // A host that passes GPUs to guests needs ACS, and can only keep the IOMMU from translating.
        boolean hasGuests = driven.size() < topology.gpus().size();
        List<Route> routes = new ArrayList<>();
        for (Gpu gpu : gpus) {
            PciPlace place = gpu.place();
            if (gpu.translated() && gpus.size() > 1) {
                String where = "above GPU " + place.name() + " in a translated IOMMU domain";
                boolean harmful = gpu.copiesOverPcie() && isPair(places) && isBelowAmd(node, place);
                routes.add(new Route(place, place.bridges(), where, true, harmful, false));
            }
            List<PciPlace> nics = topology.railsOf(place.device().address()).stream()
                    .flatMap(rail -> Stream.ofNullable(rail.port().place()))
                    .filter(nic -> place.sharedBridges(nic) > 1)
                    .toList();
            reads.each(nics, PciPlace::name, nic -> gpu.translated() || isTranslated(host, nic))
                    .forEach((nic, blocked) -> {
                        String where = "between GPU " + place.name() + " and its rail " + nic.name();
                        routes.add(new Route(place, between(place, nic), where, blocked, blocked || !hasGuests, true));
                    });
            for (Gpu peer : gpus) {
                PciPlace other = peer.place();
                if (place.name().compareTo(other.name()) < 0 && place.sharedBridges(other) > 1 && !gpu.linked()) {
                    String where = "between GPUs " + place.name() + " and " + other.name();
                    boolean harmful = gpu.translated() && gpu.copiesOverPcie();
                    routes.add(new Route(place, between(place, other), where, gpu.translated(), harmful, false));
                }
            }
        }
        return routes;
    }

    /** The bridges below the switch that two peers share. Their traffic need go no higher. */
    private static List<String> between(PciPlace one, PciPlace other) {
        int shared = one.sharedBridges(other);
        return Stream.of(one, other)
                .flatMap(peer -> peer.bridges().stream().skip(shared))
                .toList();
    }

    /**
     * Distributions turn on the IOMMU and the root ports' ACS by default, and most such hosts work: NCCL sends no peer
     * traffic through a root port, except between a pair of GPUs on an AMD host (ncclTopoCheckP2p). Elsewhere we wait
     * for the IOMMU's faults.
     */
    private static boolean isBelowAmd(Observation node, PciPlace gpu) throws IOException {
        return node.get(HostFacts.PCI).devices().stream()
                .anyMatch(bridge -> bridge.vendor() == AMD && gpu.bridges().contains(bridge.name()));
    }

    /** The driver allows no peer traffic between different chips (p2p_caps.c). */
    private static boolean isPair(List<PciPlace> gpus) {
        return gpus.size() == 2
                && gpus.get(0).device().deviceId() == gpus.get(1).device().deviceId();
    }

    private static boolean isTranslated(HostRoot host, PciPlace place) throws IOException {
        return host.value(place.device().file("iommu_group/type")).orElse("").startsWith("DMA");
    }

    private static Finding finding(Observation node, Map<Route, String> redirected, boolean harmful) {
        Set<Route> routes = redirected.keySet();
        boolean translated = routes.stream().anyMatch(Route::translated);
        String gpus = NodeTopology.names(routes.stream()
                .map(route -> route.gpu().device().address())
                .distinct()
                .toList());
        return LaterReasons.finding(
                "PeerTrafficRedirected",
                harmful ? Severity.WARNING : Severity.INFO,
                node.now(),
                "PCIe ACS sends the peer-to-peer traffic of " + gpus
                        + (translated
                                ? " through a translating IOMMU, which can hang or slow NCCL"
                                : " up to the CPU and back, which slows GPUDirect"),
                List.copyOf(redirected.values()),
                translated
                        ? "Boot with iommu=pt, and turn ACS off in the BIOS unless the host runs virtual"
                                + " machines. NCCL_P2P_DISABLE=1 lets jobs run until then."
                        : "Unless the host runs virtual machines, turn ACS off in the BIOS, or at each boot with"
                                + " `setpci -s BRIDGE ECAP_ACS+6.w=0000` for the bridges in the evidence.");
    }

    /** The control word of the ACS capability in a function's config space, if it has one. */
    static OptionalInt acsControl(byte[] config) {
        ByteBuffer space = ByteBuffer.wrap(config).order(ByteOrder.LITTLE_ENDIAN);
        int at = EXTENDED_CAPABILITIES;
        // The list is linked, and a dead device's can loop.
        for (int left = CONFIG_BYTES / 8; left > 0 && at >= EXTENDED_CAPABILITIES && at + 8 <= config.length; left--) {
            int header = space.getInt(at);
            if ((header & 0xffff) == ACS) {
                return OptionalInt.of(Short.toUnsignedInt(space.getShort(at + 6)));
            }
            at = (header >>> 20) & 0xffc;
        }
        return OptionalInt.empty();
    }

    /**
     * A way that a GPU's peer traffic takes.
     *
     * @param ports the bridges on it whose ACS would send the traffic to the CPU
     * @param harmful whether that is worth a warning
     * @param ofRail whether the peer is a NIC, which may use ATS
     */
    private record Route(
            PciPlace gpu, List<String> ports, String where, boolean translated, boolean harmful, boolean ofRail) {}

    /** What is read of a GPU. The driver's information blocks while the GPU hangs. */
    private record Gpu(PciPlace place, String information, boolean linked, boolean translated) {
        static Gpu read(HostRoot host, PciPlace place, boolean hasSwitches) throws IOException {
            String information = host.value("/proc/driver/nvidia/gpus/" + place.name() + "/information")
                    .orElse("");
            boolean linked = hasSwitches || ON_NVLINK.matcher(information).find();
            return new Gpu(place, information, linked, isTranslated(host, place));
        }

        boolean isJudged() {
            return !information.isEmpty() && !EXEMPT.matcher(information).find();
        }

        boolean copiesOverPcie() {
            return !linked && !ALONE.matcher(information).find();
        }
    }
}
