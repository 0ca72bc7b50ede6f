package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.host.Secrets;
import dev.gpuvitals.health.host.internal.UvmModule;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.service.internal.Service;
import dev.gpuvitals.health.service.internal.ServiceLog;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * On some kernels, address space randomisation can leave nvidia_uvm no room for the GPU's memory. Then cuInit fails
 * with error 3, and the kernel logs nothing. Not every boot of such a kernel is hit, so a failed program must show it.
 */
final class HmmCheck implements Check {
    private static final Spec SPEC =
            new Spec("driver-hmm", ConditionType.DEGRADED, Duration.ofMinutes(5), Duration.ZERO).on(Trigger.SCHEDULE);

    private static final String SWITCH = "/sys/module/nvidia_uvm/parameters/uvm_disable_hmm";

    /** Linux 6.11 to 6.14, and the kernels of EL 9.6 and 10.0, which took the same change. */
    private static final Pattern AFFECTED = Pattern.compile("(?:6\\.1[1-4]\\.|5\\.14\\.0-570\\.).*");

    private static final Service CLIENTS = Service.of(
                    "cuda-clients", List.of("nvidia-dcgm", "ollama", "vllm", "tritonserver"), List.of(Service.ANY_TAG))
            .only(Pattern.compile(
                    "CUDA driver initialization failed|CUDA_ERROR_NOT_INITIALIZED|cuda driver library init failure: 3\\b"
                            + "|(?:cuInit|cudaGetDeviceCount|initialize CUDA).{0,60}initialization error"));

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        Optional<String> kernel =
                ModuleFiles.of(node.host()).map(ModuleFiles::kernel).filter(AFFECTED.asMatchPredicate());
        boolean open =
                node.host().value(KernelModule.PROC + "/version").orElse("").contains("Open Kernel");
        if (kernel.isEmpty() || !open || !node.host().value(SWITCH).orElse("").equals("N")) {
            return new Outcome.Skipped("HMM is off, or not known to fail on this kernel");
        }
        if (UvmModule.isInUse(node.host())) {
            return new Outcome.Passed("a CUDA program is using nvidia_uvm");
        }
        ServiceLog log = ServiceLog.read(node, CLIENTS).where(line -> !line.isFromSystemd());
        if (log.lines().isEmpty()) {
            return new Outcome.Passed("no service has logged that CUDA did not start");
        }
        return Outcome.failed(LaterReasons.finding(
                        "HmmBreaksCuda",
                        ServiceLog.weight(node),
                        log.lines().get(0).at(),
                        "CUDA failed to start, and the HMM of the open nvidia_uvm is known to cause that on kernel "
                                + kernel.get(),
                        List.of(
                                SWITCH + " is N",
                                log.place() + ": "
                                        + Secrets.redact(log.lines().get(0).message())),
                        "Put `options nvidia_uvm uvm_disable_hmm=1` in /etc/modprobe.d, and reload nvidia_uvm.")
                .asAdvisory());
    }
}
