package dev.gpuvitals.health.simulated;

import dev.gpuvitals.health.operator.OperatorState;
import dev.gpuvitals.health.operator.Stage;
import java.time.Instant;
import java.util.EnumSet;

/** The GPU Operator's traces on the made-up host: validation files and pod logs. */
public final class SimulatedOperator {
    public static final String VALIDATOR = "nvidia-operator-validator";
    public static final String DRIVER = "nvidia-driver-daemonset";

    private final SimulatedFiles files;
    private final Instant bootedAt;
    private final boolean hostDriver;

    SimulatedOperator(SimulatedFiles files, Instant bootedAt, boolean hostDriver) {
        this.files = files;
        this.bootedAt = bootedAt;
        this.hostDriver = hostDriver;
    }

    /** The log folder of this node's pod of a DaemonSet. */
    public static String podFolder(String daemonSet) {
        return "/var/log/pods/gpu-operator_" + daemonSet + "-x7k2p_5b1c0e52-77aa-4d0e-9c11-0f3a6d2b8e41";
    }

    /** Its pods run and every stage has passed. */
    public void install() {
        for (Stage stage : Stage.values()) {
            files.write(stage.readyFile(), "");
        }
        files.write(
                Stage.DRIVER.readyFile(),
                "IS_HOST_DRIVER=" + hostDriver + "\nNVIDIA_DRIVER_ROOT="
                        + (hostDriver ? "/" : OperatorState.DRIVER_CONTAINER_ROOT) + "\n");
        Instant started = bootedAt.plusSeconds(50);
        files.empty(podFolder(VALIDATOR));
        log(VALIDATOR, Stage.DRIVER.container(), 0, started, "checking the driver");
        if (hostDriver) {
            files.empty(OperatorState.DRIVER_CONTAINER_ROOT);
        } else {
            files.write(OperatorState.DRIVER_CONTAINER_READY, "");
            log(DRIVER, "nvidia-driver-ctr", 0, started, "driver installed");
        }
    }

    /** Its pods and validation files are gone. The driver stays as it is. */
    public void remove() {
        files.empty("/var/log/pods");
        files.empty(Stage.FOLDER);
    }

    /** This stage and the later ones have not passed, and nothing has changed since shortly after boot. */
    public void stallAt(Stage stage) {
        EnumSet.range(stage, Stage.PLUGIN).forEach(unready -> files.remove(unready.readyFile()));
    }

    /** Writes the log of one run of a container, in the CRI format. */
    public void log(String daemonSet, String container, int restarts, Instant at, String... lines) {
        StringBuilder log = new StringBuilder();
        for (String line : lines) {
            log.append(at).append(" stderr F ").append(line).append('\n');
        }
        String file = podFolder(daemonSet) + "/" + container + "/" + restarts + ".log";
        files.write(file, log.toString());
        files.touch(file, at);
    }
}
