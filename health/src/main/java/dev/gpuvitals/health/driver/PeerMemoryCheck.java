package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.internal.ComponentLog;
import dev.gpuvitals.health.known.internal.KnownErrors;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.operator.InstallGrace;
import dev.gpuvitals.health.operator.OperatorState;
import dev.gpuvitals.health.service.internal.Service;
import dev.gpuvitals.health.service.internal.ServiceLog;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * nvidia_peermem links against an interface that only OFED's ib_core has, and one that was built without OFED refuses
 * to load and logs nothing. DMA-BUF needs no such module, so it counts only on a host that is told to load it.
 */
final class PeerMemoryCheck implements Check {
    private static final Spec SPEC = new Spec(
                    "driver-peermem", ConditionType.DEGRADED, Duration.ofMinutes(5), Duration.ofMinutes(2))
            .on(Trigger.SCHEDULE);

    private static final int MELLANOX = 0x15b3;
    private static final List<String> OFED =
            List.of("/sys/module/mlx_compat", "/usr/bin/ofed_info", "/usr/src/ofa_kernel");

    private static final Service LOADERS = Service.of(
                    "peermem-loaders",
                    List.of("systemd-modules-load", "nvidia-peermem", "nv_peer_mem"),
                    List.of(
                            "systemd-modules-load",
                            "modprobe",
                            "nvidia-peermem",
                            "nv_peer_mem",
                            "cloud-init",
                            "kernel"))
            .only(Pattern.compile("(?:[Cc]ould not insert|Failed to (?:insert|find)|FATAL: Module).{0,12}"
                    + "(?:nvidia.peermem|nv_peer_mem)"
                    + "|(?:nvidia_peermem|nv_peer_mem): (?:Unknown symbol|disagrees about)"));

    private final InstallGrace grace = new InstallGrace();

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        HostRoot host = node.host();
        if (node.get(LoadedModules.FACT).has("nvidia_peermem")
                || host.exists("/sys/module/nvidia_peermem")
                || host.exists("/sys/module/nv_peer_mem")) {
            grace.reset();
            return new Outcome.Passed("the peer memory module is loaded");
        }
        Optional<ModuleFiles> files = ModuleFiles.of(host);
        if (files.isEmpty()
                || node.get(KernelModule.FACT).isEmpty()
                || node.get(HostFacts.PCI).devices().stream().noneMatch(device -> device.vendor() == MELLANOX)
                || node.get(OperatorState.FACT).managesDriver()) {
            return new Outcome.Skipped("no driver on the host shares it with a ConnectX adapter");
        }
        Optional<String> request = files.get().peerMemoryRequest();
        ComponentLog log = request.isPresent() || ServiceLog.isCopy(node)
                ? ServiceLog.read(node, LOADERS)
                        .where(line -> !line.isFromSystemd())
                        .messages()
                : new ComponentLog("", List.of());
        if (request.isEmpty() && log.lines().isEmpty()) {
            return new Outcome.Skipped("nothing asks for nvidia_peermem");
        }
        Optional<String> excuse = grace.excuse(node);
        if (excuse.isPresent()) {
            return new Outcome.Passed("nvidia_peermem is not loaded, but " + excuse.get());
        }
        Finding symptom = LaterReasons.finding(
                "PeerMemoryMissing",
                request.isPresent() ? Severity.WARNING : ServiceLog.weight(node),
                node.now(),
                "",
                log.lines().stream()
                        .limit(1)
                        .map(line -> KnownErrors.quote(log, line))
                        .toList(),
                "");
        String asked =
                request.map(path -> ", although " + path + " asks for it").orElse("");
        return Outcome.failed(cause(host, "nvidia_peermem is not loaded" + asked)
                .explain(request.isPresent() ? symptom : symptom.asAdvisory()));
    }

    private static Cause cause(HostRoot host, String evidence) throws IOException {
        for (String path : OFED) {
            if (host.exists(path)) {
                return new Cause(
                        "nvidia_peermem is not loaded, so GPUDirect RDMA through it is off; it does not load if it was"
                                + " built before the installed MLNX_OFED or DOCA-OFED",
                        "Run `modprobe nvidia_peermem`. If that fails, rebuild the GPU driver against this OFED: `dkms"
                                + " remove nvidia/VERSION -k $(uname -r)` and `dkms autoinstall`, or reinstall it.",
                        evidence);
            }
        }
        return new Cause(
                "nvidia_peermem is not loaded, so GPUDirect RDMA through it is off; it needs MLNX_OFED or DOCA-OFED,"
                        + " and this host has only the kernel's own RDMA modules",
                "Install DOCA-OFED, then reinstall the GPU driver so that the module is rebuilt against it. Or use"
                        + " DMA-BUF (the open module, Linux 5.12 or newer), and stop loading nvidia_peermem.",
                evidence);
    }
}
