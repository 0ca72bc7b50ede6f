package dev.gpuvitals.benchmarks.process;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.simulated.SimulatedFiles;
import dev.gpuvitals.health.simulated.SimulatedHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The files of a healthy node with eight GPUs: each shares a PCIe switch with its rail, as on an HGX board. */
final class LargeNode {
    static final int RAILS = 8;

    private static final String DEVICES = "/sys/bus/pci/devices/";
    private static final String MOUNTS = "/proc/1/mountinfo";
    private static final int DRIVES = 10;
    private static final int MEMORY_CONTROLLERS = 8;
    private static final int PODS = 110;
    private static final int BRIDGE = 0x060400;
    private static final int MELLANOX = 0x15b3;

    private final SimulatedHost host;
    private final SimulatedFiles files;
    private final HostRoot root;

    LargeNode(Path folder, List<PciAddress> gpus, String driver, int functions) throws IOException {
        host = SimulatedHost.at(folder).gpus(gpus).driverVersion(driver).rails().build();
        files = host.files();
        root = new HostRoot(folder);
        for (int index = 0; index < RAILS; index++) {
            addSwitch(index);
            files.write(host.rails().file(index, "hw_counters/local_ack_timeout_err"), "0\n");
        }
        addDrivesAndMemory();
        addMounts();
        fillBus(functions);
    }

    /** Every rail's counters move, so that its series are rendered anew after each reading. */
    void carryTraffic() {
        for (int rail = 0; rail < RAILS; rail++) {
            host.rails().carry(rail, host.rails().bytesPerSecond(rail));
        }
    }

    private void addSwitch(int index) throws IOException {
        int bus = 0x60 + 4 * index;
        String rootPort = name(0, bus, 0);
        String upstream = name(0, bus + 1, 0);
        String gpuPort = name(0, bus + 2, 0);
        String nicPort = name(0, bus + 2, 8);
        for (String bridge : List.of(rootPort, upstream, gpuPort, nicPort)) {
            host.pci().add(bridge, 0x1000, 0xc030, BRIDGE);
            files.write(DEVICES + bridge + "/config", new byte[4096]);
        }
        String device = "/sys/class/infiniband/mlx5_" + index;
        String nic = String.valueOf(root.resolve(device + "/device").getFileName());
        describe(rootPort);
        putBehind(rootPort, upstream);
        putBehind(upstream, gpuPort);
        putBehind(upstream, nicPort);
        putBehind(gpuPort, host.gpus().get(index) + ".0");
        Path before = root.resolve(DEVICES + nic);
        putBehind(nicPort, nic);
        files.link(device, hostPath(root.resolve(DEVICES + nic + "/infiniband/mlx5_" + index)));
        // The simulated rail goes on writing to its first folder.
        files.link(hostPath(before), hostPath(root.resolve(DEVICES + nic)));
    }

    private void putBehind(String bridge, String function) throws IOException {
        Path to = root.resolve(DEVICES + bridge).resolve(function);
        Files.move(root.resolve(DEVICES + function), to);
        // As in sysfs, the link is relative.
        files.link(DEVICES + function, hostPath(to).replace("/sys/", "../../../"));
        describe(function);
    }

    private void describe(String function) {
        String at = DEVICES + function + "/";
        files.write(at + "current_link_speed", "16.0 GT/s PCIe\n");
        files.write(at + "numa_node", "0\n");
        files.write(at + "power/runtime_status", "active\n");
        files.write(at + "aer_dev_fatal", "Undefined 0\nDLP 0\nTOTAL_ERR_FATAL 0\n");
        files.write(at + "aer_dev_nonfatal", "CmpltTO 0\nUnsupReq 0\nTOTAL_ERR_NONFATAL 0\n");
        files.write(at + "aer_dev_correctable", "RxErr 0\nBadTLP 0\nNonFatalErr 0\nTOTAL_ERR_COR 0\n");
    }

    private void addDrivesAndMemory() {
        for (int drive = 0; drive < DRIVES; drive++) {
            files.write("/sys/class/nvme/nvme" + drive + "/state", "live\n");
            files.write("/sys/class/nvme/nvme" + drive + "/transport", "pcie\n");
        }
        for (int controller = 0; controller < MEMORY_CONTROLLERS; controller++) {
            files.write("/sys/devices/system/edac/mc/mc" + controller + "/ue_count", "0\n");
            files.write("/sys/devices/system/edac/mc/mc" + controller + "/ce_count", "0\n");
        }
    }

    /** The root has the number of the device that the tree is on, or its free space would not be measured. */
    private void addMounts() throws IOException {
        long device = (Long) Files.getAttribute(root.root(), "unix:dev");
        String number = ((device >> 8) & 0xfff) + ":" + ((device & 0xff) | ((device >> 12) & 0xfff00));
        files.write(MOUNTS, root.text(MOUNTS).orElseThrow().replace(" 259:1 ", " " + number + " "));
        String mounts = """
                %1$d 26 0:%1$d / /var/lib/kubelet/pods/%1$d/volumes/kubernetes.io~projected/token rw shared:%1$d \
                - tmpfs tmpfs rw
                2%1$d 25 0:2%1$d / /run/containerd/io.containerd.runtime.v2.task/k8s.io/%1$d/rootfs rw shared:2%1$d \
                - overlay overlay rw,lowerdir=/var/lib/containerd/snapshots/%1$d/fs
                3%1$d 25 0:4 net:[%1$d] /run/netns/cni-%1$d rw shared:3%1$d - nsfs nsfs rw
                """;
        for (int pod = 0; pod < PODS; pod++) {
            files.append(MOUNTS, mounts.formatted(1000 + pod));
        }
    }

    /** The rest are virtual functions of a NIC. They share one's files, since writing each its own takes minutes. */
    private void fillBus(int functions) throws IOException {
        String first = name(1, 0, 0);
        host.pci().add(first, MELLANOX, 0x101e, 0x020700);
        Path model = root.resolve(DEVICES + first);
        Path bus = root.resolve(DEVICES);
        int more;
        try (Stream<Path> present = Files.list(bus)) {
            more = functions - (int) present.count();
        }
        for (int number = 1; number <= more; number++) {
            String function = name(1, number / 256, number % 256);
            Path folder = Files.createDirectory(model.resolveSibling(function));
            for (String file : List.of("vendor", "device", "class", "config")) {
                Files.createLink(folder.resolve(file), model.resolve(file));
            }
            Files.createSymbolicLink(folder.resolve("physfn"), Path.of("..", first));
            Files.createSymbolicLink(bus.resolve(function), bus.relativize(folder));
        }
    }

    private String hostPath(Path file) {
        return "/" + root.root().relativize(file);
    }

    private static String name(int domain, int bus, int function) {
        return String.format(Locale.ROOT, "%04x:%02x:%02x.%d", domain, bus, function / 8, function % 8);
    }
}
