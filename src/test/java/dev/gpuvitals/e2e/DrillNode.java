package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.bindings.dcgm.DcgmDouble;
import dev.gpuvitals.bindings.nvml.NvmlDouble;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.runtime.RealContainerd;
import dev.gpuvitals.health.simulated.SimulatedHost;
import dev.gpuvitals.health.testing.ChildProcess;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A healthy node for an agent to watch: a made-up host with a real containerd, and the double of libdcgm. */
final class DrillNode implements AutoCloseable {
    /** Where the double has its GPUs. */
    static final List<PciAddress> GPUS = Stream.of(0x1a, 0x1b, 0x4a, 0x4b, 0x8a, 0x8b, 0xca, 0xcb)
            .map(bus -> new PciAddress(0, bus, 0))
            .toList();

    static final String DRIVER = "550.90.07";

    final SimulatedHost host;
    final RealContainerd containerd;
    final Path state;
    final DcgmDouble dcgm;
    final Map<String, String> variables = new HashMap<>();

    private final Path libraries;
    private long sequence = 2;
    private int faults;

    DrillNode(Path folder) throws IOException {
        host = SimulatedHost.at(folder.resolve("h"))
                .gpus(GPUS)
                .driverVersion(DRIVER)
                .build();
        state = folder.resolve("state");
        libraries = folder.resolve("lib");
        dcgm = new DcgmDouble(libraries.resolve("libdcgm.so.4"));
        variables.put("LD_LIBRARY_PATH", libraries.toString());
        variables.put("GPU_VITALS_HOST_ROOT", host.root().toString());
        variables.put("GPU_VITALS_STATE_DIR", state.toString());
        variables.put("GPU_VITALS_SOURCE", "none");
        variables.put("GPU_VITALS_COLLECT_INTERVAL", "250");
        variables.put("GPU_VITALS_JAVA_OPTIONS", "-Dgpuvitals.worker.deadline=1500");
        containerd = RealContainerd.under(host.root());
        containerd.start();
    }

    DrillNode withLibraries() {
        NvmlDouble.build(libraries);
        DcgmDouble.build(libraries, DcgmDouble.Release.V4_6);
        return this;
    }

    Agent start(Object... flags) {
        return Agent.start(variables, flags);
    }

    /** An agent that is not waited for. */
    ChildProcess launch() {
        ProcessBuilder command = Agent.command("--address=127.0.0.1:0");
        command.environment().putAll(variables);
        return ChildProcess.start(command);
    }

    /**
     * Logs a fatal NVLink error on a device that has had none. It latches {@code GpuFabricUnhealthy}, and so leaves the
     * other conditions free to show a false alarm.
     */
    Fault logFault() {
        PciAddress device = new PciAddress(1, faults++, 0);
        log(xid(device, 74, "NVLink: fatal error detected on link 3"));
        return new Fault("NvLinkError", device.toString());
    }

    static String xid(PciAddress gpu, int code, String text) {
        return "NVRM: Xid (PCI:" + gpu + "): " + code + ", pid=4242, name=python, " + text;
    }

    void log(String message) {
        log(Stream.of(message));
    }

    void log(Stream<String> messages) {
        host.tick();
        long micros = ChronoUnit.MICROS.between(host.bootedAt(), Instant.now());
        try (BufferedWriter log = Files.newBufferedWriter(kmsg(), StandardOpenOption.APPEND)) {
            for (Iterator<String> each = messages.iterator(); each.hasNext(); ) {
                log.write("4," + ++sequence + "," + micros + ",-;" + each.next() + "\n");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The kernel overwrites this many records before anyone has read them. */
    void skipRecords(int count) {
        sequence += count;
    }

    /** The kernel overwrites all that was logged, so that only the journal knows of it. */
    void forgetLog() {
        host.files().write("/dev/kmsg", "");
    }

    /** Waits until the journal on disk holds the fault. */
    static void awaitSaved(Agent agent, Path state, Fault fault) {
        agent.eventually(() -> assertThat(state.resolve("journal")).content().contains(fault.pci()));
    }

    private Path kmsg() {
        return host.root().resolve("dev/kmsg");
    }

    @Override
    public void close() throws IOException {
        containerd.close();
    }

    /** A finding, by its reason and its device; that is empty for one about the whole node. */
    record Fault(String reason, String pci) {}
}
