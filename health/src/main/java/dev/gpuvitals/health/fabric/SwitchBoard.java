package dev.gpuvitals.health.fabric;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.PciBus;
import dev.gpuvitals.health.host.PciDevice;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds out whether this host has NVSwitches to manage. One check owns each instance. */
final class SwitchBoard {
    private static final int MELLANOX = 0x15b3;
    private static final int MAX_VPD_BYTES = 1024;

    /** In the raw data a length byte stands between the keyword and its value. */
    private static final Pattern MANAGES_SWITCHES = Pattern.compile("SMDL.{0,3}SW_MNG", Pattern.DOTALL);

    /** Vital product data is slow to read and never changes. */
    private final Map<PciDevice, Boolean> bridges = new HashMap<>();

    /** What shows that a fabric manager must run here; empty if none need. */
    Optional<String> find(Observation node) throws IOException {
        PciBus bus = node.get(HostFacts.PCI);
        for (PciDevice device : bus.switches()) {
            if (!device.isPassedThrough(node.host())) {
                return Optional.of("NVSwitch " + device.name() + " is on the PCI bus");
            }
        }
        // B200 and B300 boards keep their switches off the bus, behind a ConnectX bridge.
        for (PciDevice device : bus.devices()) {
            if (device.vendor() == MELLANOX
                    && !device.virtual()
                    && bridges.computeIfAbsent(device, adapter -> isBridge(node.host(), adapter))
                    && !device.isPassedThrough(node.host())) {
                return Optional.of("ConnectX " + device.name() + " is the bridge to the NVSwitches (SMDL=SW_MNG)");
            }
        }
        return Optional.empty();
    }

    private static boolean isBridge(HostRoot host, PciDevice adapter) {
        try {
            return host.head(adapter.file("vpd"), MAX_VPD_BYTES)
                    .map(data -> new String(data, ISO_8859_1))
                    .filter(MANAGES_SWITCHES.asPredicate())
                    .isPresent();
        } catch (IOException unreadable) {
            return false; // Most adapters are network cards. The GPUs' fabric state still shows a missing manager.
        }
    }
}
