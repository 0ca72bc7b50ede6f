package dev.gpuvitals.health.host;

import dev.gpuvitals.health.model.PciAddress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The host's PCI functions at one moment, in address order. Listing them touches no device. */
public record PciBus(List<PciDevice> devices) {
    private static final Pattern HEX = Pattern.compile("0x\\p{XDigit}{1,6}");

    public PciBus {
        devices = List.copyOf(devices);
    }

    public List<PciDevice> gpus() {
        return devices.stream().filter(PciDevice::isGpu).toList();
    }

    /** The GPUs that are not passed through to a virtual machine. */
    public List<PciDevice> gpusForHost(HostRoot host) throws IOException {
        List<PciDevice> own = new ArrayList<>();
        for (PciDevice gpu : gpus()) {
            if (!gpu.isPassedThrough(host)) {
                own.add(gpu);
            }
        }
        return List.copyOf(own);
    }

    public List<PciDevice> switches() {
        return devices.stream().filter(PciDevice::isNvSwitch).toList();
    }

    /** A large server has hundreds of functions and they do not change, so only new ones are read. */
    PciBus next(HostRoot host) throws IOException {
        Map<String, PciDevice> known = new HashMap<>();
        devices.forEach(device -> known.put(device.name(), device));
        List<PciDevice> next = new ArrayList<>();
        for (String name : host.list(PciDevice.FOLDER)) {
            PciDevice device = known.get(name);
            if (device != null) {
                next.add(device);
            } else {
                read(host, name).ifPresent(next::add);
            }
        }
        return new PciBus(next);
    }

    private static Optional<PciDevice> read(HostRoot host, String name) throws IOException {
        String folder = PciDevice.FOLDER + "/" + name + "/";
        Optional<PciAddress> address = PciAddress.parse(name);
        Optional<Integer> vendor = number(host, folder + "vendor");
        Optional<Integer> classCode = number(host, folder + "class");
        if (address.isEmpty() || vendor.isEmpty() || classCode.isEmpty()) {
            return Optional.empty();
        }
        int deviceId = number(host, folder + "device").orElse(0);
        boolean virtual = host.linkTarget(folder + "physfn").isPresent();
        return Optional.of(new PciDevice(name, address.get(), vendor.get(), deviceId, classCode.get(), virtual));
    }

    private static Optional<Integer> number(HostRoot host, String path) throws IOException {
        return host.value(path).filter(HEX.asMatchPredicate()).map(Integer::decode);
    }
}
