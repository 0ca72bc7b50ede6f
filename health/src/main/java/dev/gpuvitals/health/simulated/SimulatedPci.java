package dev.gpuvitals.health.simulated;

import dev.gpuvitals.health.model.PciAddress;
import java.util.Arrays;
import java.util.Locale;

/** The made-up host's PCI bus. */
public final class SimulatedPci {
    private static final int NVIDIA = 0x10de;
    private static final int A100 = 0x20b5;
    private static final int CONFIG_BYTES = 64;

    private final SimulatedFiles files;

    SimulatedPci(SimulatedFiles files) {
        this.files = files;
    }

    /** The host path of a sysfs file of the slot's first function. */
    public static String file(PciAddress slot, String attribute) {
        return "/sys/bus/pci/devices/" + slot + ".0/" + attribute;
    }

    /** Adds a GPU that no driver has claimed. */
    public void addGpu(PciAddress slot) {
        add(slot + ".0", NVIDIA, A100, 0x030200);
    }

    public void addSwitch(PciAddress slot) {
        add(slot + ".0", NVIDIA, 0x22a3, 0x068000);
        bind(slot, "nvidia-nvswitch");
    }

    /** Adds any function, by its sysfs name. */
    public void add(String name, int vendor, int device, int classCode) {
        String folder = "devices/pci" + name.substring(0, name.lastIndexOf(':')) + "/" + name;
        String at = "/sys/" + folder + "/";
        files.write(at + "vendor", String.format(Locale.ROOT, "0x%04x\n", vendor));
        files.write(at + "device", String.format(Locale.ROOT, "0x%04x\n", device));
        files.write(at + "class", String.format(Locale.ROOT, "0x%06x\n", classCode));
        files.write(at + "current_link_width", "16\n");
        files.write(at + "max_link_width", "16\n");
        files.write(at + "current_link_speed", "2.5 GT/s PCIe\n");
        files.write(at + "max_link_speed", "16.0 GT/s PCIe\n");
        files.write(at + "config", config(vendor, device));
        files.link("/sys/bus/pci/devices/" + name, "../../../" + folder);
    }

    /** The device is gone, as after a rescan. */
    public void remove(PciAddress slot) {
        files.remove("/sys/bus/pci/devices/" + slot + ".0");
    }

    public void bind(PciAddress slot, String driver) {
        files.write("/sys/bus/pci/drivers/" + driver + "/bind", "");
        files.link(file(slot, "driver"), "../../../bus/pci/drivers/" + driver);
    }

    public void unbind(PciAddress slot) {
        files.remove(file(slot, "driver"));
    }

    /** The GPU stops answering, so every read of its config space gives all ones. */
    public void dropOffBus(PciAddress gpu) {
        byte[] ones = new byte[CONFIG_BYTES];
        Arrays.fill(ones, (byte) 0xff);
        files.write(file(gpu, "config"), ones);
    }

    public void returnToBus(PciAddress gpu) {
        files.write(file(gpu, "config"), config(NVIDIA, A100));
    }

    private static byte[] config(int vendor, int device) {
        byte[] ids = {(byte) vendor, (byte) (vendor >> 8), (byte) device, (byte) (device >> 8)};
        return Arrays.copyOf(ids, CONFIG_BYTES);
    }
}
