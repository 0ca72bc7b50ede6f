package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.internal.ComponentLog;
import dev.gpuvitals.health.host.internal.UvmModule;
import dev.gpuvitals.health.known.internal.KnownErrors;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.operator.OperatorState;
import dev.gpuvitals.health.service.internal.Service;
import dev.gpuvitals.health.service.internal.ServiceLog;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Some faults leave the driver's files in order, and show only when a program starts CUDA. This reads the errors that
 * point at the node. Those that a program usually brings on itself, such as 3, 46, 100, 803 and 804, are left out.
 */
final class ClientCheck implements Check {
    private static final Spec SPEC =
            new Spec("cuda-errors", ConditionType.DEGRADED, Duration.ofMinutes(5), Duration.ZERO).on(Trigger.SCHEDULE);

    private static final Duration RECENT = Duration.ofHours(1);

    /** CUDA fails with error 802 while a new fabric manager trains the links. */
    private static final Duration FABRIC_START = Duration.ofMinutes(3);

    private static final Pattern NO_FABRIC =
            Pattern.compile("(?<![Ff]ile|[Ff]ile |[Ss]ub|[Ss]ub-)system not yet initialized|CUDA_ERROR_SYSTEM_NOT_READY"
                    + "|cudaErrorSystemNotReady|init failure: 802\\b");
    private static final Pattern UNKNOWN = Pattern.compile(
            "CUDA unknown error|cuInit.{0,40}(?:CUDA_ERROR_UNKNOWN|\\b999\\b)|cuda[a-z ]{0,20} init failure: 999"
                    + "|initialize CUDA: unknown error");
    private static final Pattern REFUSED = Pattern.compile("(?i:nvml).{0,30}(?i:insufficient permissions)");
    private static final Pattern IN_ROWS =
            Pattern.compile("PTX JIT compiler library not found|JIT_COMPILER_NOT_FOUND|MPS client failed to connect"
                    + "|MPS_CONNECTION_FAILED|cuMemCreate|DEVICE_NOT_LICENSED|valid Grid license");
    private static final Pattern WORKS =
            Pattern.compile("inference compute.{0,120}library=(?i:cuda)|found [1-9]\\d? CUDA devices");

    private static final Pattern SWITCHED =
            Pattern.compile("(?m)^Model:(?!.*(?:PCIe|NVL|GH200)).*(?:SXM|H100|H800|H20|B200|B300)");

    /** In these racks the fabric manager runs on the switch trays. */
    private static final Pattern RACK = Pattern.compile("(?m)^Model:.*\\bGB[23]00");

    /** These repeat what containers said, whose libraries and devices are not the host's. */
    private static final Pattern RELAYS = Pattern.compile("containerd|crio|dockerd|kubelet|k3s|rke2|k0s|microk8s|sudo");

    private static final Service CLIENTS = new Service(
            "cuda-errors",
            List.of("nvidia-dcgm", "nvidia-dcgm-exporter", "ollama", "vllm", "tritonserver", "slurmd"),
            List.of(Service.ANY_TAG),
            Pattern.compile(NO_FABRIC + "|" + UNKNOWN + "|" + REFUSED + "|" + IN_ROWS + "|" + WORKS)
                    .asPredicate());

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        if (node.mode() == Observation.Mode.CONTINUOUS) {
            return new Outcome.Skipped("only doctor reads what programs have logged");
        }
        if (node.get(KernelModule.FACT).isEmpty()
                || node.get(DriverGpus.FACT).isEmpty()
                || node.get(OperatorState.FACT).managesDriver()) {
            return new Outcome.Skipped("no driver for CUDA is installed on this host itself");
        }
        if (UvmModule.isInUse(node.host())) {
            return new Outcome.Passed("a CUDA program is using nvidia_uvm");
        }
        ServiceLog said = ServiceLog.read(node, CLIENTS)
                .since(node.get(HostFacts.MOMENT).minus(RECENT))
                .where(line ->
                        !line.isFromSystemd() && !RELAYS.matcher(line.tag()).lookingAt());
        List<HostProcess> managers = node.get(HostFacts.PROCESSES).named("nv-fabricmanager");
        Instant fabricUp = node.get(HostFacts.BOOT)
                .filter(boot -> !managers.isEmpty())
                .map(boot -> boot.at().plus(managers.get(0).startedAfterBoot()).plus(FABRIC_START))
                .orElse(Instant.EPOCH);
        ServiceLog log = said.where(line -> line.at().isAfter(fabricUp)
                || !NO_FABRIC.matcher(line.message()).find());
        List<String> lines = log.messages().lines();
        String last = lines.isEmpty() ? "" : lines.get(lines.size() - 1);
        Optional<Finding> finding = Optional.empty();
        if (!last.isEmpty() && !WORKS.matcher(last).find()) {
            ComponentLog newest = new ComponentLog(log.place(), List.of(last));
            Finding symptom = LaterReasons.finding(
                    "CudaFailing",
                    ServiceLog.weight(node),
                    log.lines().get(0).at(),
                    "",
                    List.of(KnownErrors.quote(newest, last)),
                    "");
            finding = inState(node, last, !managers.isEmpty())
                    .map(cause -> cause.explain(symptom))
                    .or(() -> KnownErrors.cause(symptom, List.of(newest)));
        }
        return Outcome.of(
                finding.map(Finding::asAdvisory).stream().toList(), "no program has logged that CUDA did not start");
    }

    private static Optional<Cause> inState(Observation node, String error, boolean managerRuns) throws IOException {
        HostRoot host = node.host();
        if (NO_FABRIC.matcher(error).find()) {
            return Optional.of(notReady(node, managerRuns));
        }
        if (REFUSED.matcher(error).find()) {
            return DeviceFiles.closedToOthers(host);
        }
        if (UNKNOWN.matcher(error).find()
                && !(node.get(LoadedModules.FACT).has("nvidia_uvm") && host.exists("/dev/nvidia-uvm"))) {
            return Optional.of(new Cause(
                    "CUDA cannot start, because nvidia_uvm is not loaded or /dev/nvidia-uvm is missing. Containers and"
                            + " confined services cannot set these up, nor can users unless nvidia-modprobe is setuid",
                    "Run `nvidia-modprobe -u -c 0` as root, now and at each boot, and restart the program.",
                    "/proc/modules has no nvidia_uvm, or /dev/nvidia-uvm does not exist"));
        }
        return Optional.empty();
    }

    private static Cause notReady(Observation node, boolean managerRuns) throws IOException {
        HostRoot host = node.host();
        for (String device : List.of("/dev/tdx_guest", "/dev/sev-guest")) {
            if (host.exists(device)) {
                return new Cause(
                        "CUDA fails with error 802 in a confidential VM, whose GPUs take no work until they are set to"
                                + " the ready state",
                        "Keep nvidia-persistenced running, attest the GPUs, and run `nvidia-smi conf-compute -srs 1`.",
                        device + " exists");
            }
        }
        String information =
                KernelModule.PROC + "/gpus/" + node.get(DriverGpus.FACT).get(0).name() + "/information";
        String model = host.text(information).orElse("");
        if (RACK.matcher(model).find()) {
            return new Cause(
                    "CUDA fails with error 802, because these GPUs have not joined their rack's NVLink fabric",
                    "Read the Fabric section of `nvidia-smi -q`. Unless it says Completed and Success, check the fabric"
                            + " manager on the rack's switch trays, and that a partition holds these GPUs.",
                    information + " names a model of a multi-node NVLink system");
        }
        if (!managerRuns && !SWITCHED.matcher(model).find()) {
            return new Cause(
                    "CUDA fails with error 802 on GPUs that need no fabric manager",
                    "Check `nvidia-smi conf-compute -grs`. If that is not it, try `options nvidia_uvm"
                            + " uvm_disable_hmm=1` in /etc/modprobe.d, or boot with nokaslr.",
                    information + " names no model of an NVSwitch board");
        }
        return managerRuns
                ? new Cause(
                        "CUDA fails with error 802 although the fabric manager runs, so the GPUs have not joined the"
                                + " NVLink fabric",
                        "Read /var/log/fabricmanager.log. Drain the node, stop nvidia-fabricmanager, run `nvidia-smi"
                                + " -r`, and start it again. With FABRIC_MODE=1, activate the GPUs' partition.",
                        "nv-fabricmanager is running")
                : new Cause(
                        "CUDA fails with error 802, because these GPUs wait for an NVLink fabric that no fabric manager"
                                + " has set up",
                        "In a VM, pass the NVSwitches through as well and run nvidia-fabricmanager, or run it on the"
                                + " hypervisor with a partition for these GPUs. A GPU that needs no NVLink starts with"
                                + " `options nvidia NVreg_NvLinkDisable=1`.",
                        "no nv-fabricmanager process is running");
    }
}
