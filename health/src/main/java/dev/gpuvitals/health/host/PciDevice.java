package dev.gpuvitals.health.host;

import dev.gpuvitals.health.model.PciAddress;
import java.io.IOException;
import java.util.Optional;

/**
 * One PCI function, as the kernel noted it when it scanned the bus. These values outlive a dead device.
 *
 * @param name its sysfs name, such as {@code 0000:ca:00.0}
 * @param classCode class, subclass and interface, such as {@code 0x030200}
 * @param virtual whether it is an SR-IOV function of another device
 */
public record PciDevice(String name, PciAddress address, int vendor, int deviceId, int classCode, boolean virtual) {
    static final String FOLDER = "/sys/bus/pci/devices";

    private static final int NVIDIA = 0x10de;

    /** A whole NVIDIA GPU: not its audio or USB function, and not a virtual function. */
    public boolean isGpu() {
        return vendor == NVIDIA && !virtual && (classCode == 0x030000 || classCode == 0x030200);
    }

    public boolean isNvSwitch() {
        return vendor == NVIDIA && classCode == 0x068000;
    }

    /** The host path of one of its sysfs files. */
    public String file(String attribute) {
        return FOLDER + "/" + name + "/" + attribute;
    }

    /** The driver that is bound to it now. */
    public Optional<String> driver(HostRoot host) throws IOException {
        return host.linkTarget(file("driver")).map(target -> target.substring(target.lastIndexOf('/') + 1));
    }

    /** Whether it is bound to a stub that holds it for a virtual machine. */
    public boolean isPassedThrough(HostRoot host) throws IOException {
        return driver(host)
                .filter(stub -> stub.contains("vfio") || stub.equals("pci-stub") || stub.equals("pciback"))
                .isPresent();
    }
}
