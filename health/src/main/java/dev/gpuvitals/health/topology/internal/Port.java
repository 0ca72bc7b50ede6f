package dev.gpuvitals.health.topology.internal;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One RDMA port, with what does not change while its driver stays loaded.
 *
 * @param device such as {@code mlx5_0}; empty for a PCI function that has no RDMA device on the host
 * @param place null for a software device, and where a copied tree lacks the PCI bus
 * @param board the card's part, as its firmware names it; may be empty
 * @param chip the kind of NIC, such as {@code MT4129}; may be empty
 * @param firmware its version; may be empty
 * @param netdev its network interface; empty if the host has none for it
 * @param functions how many network functions its card has
 * @param fixedRole its role, where the hardware says so
 * @param bond the host paths of the interfaces that this one port stands for; none unless they are bonded
 * @param dma its card's Data Direct function; null if it has none, or that cannot be told
 */
public record Port(
        String device,
        int number,
        @Nullable PciPlace place,
        Layer layer,
        String board,
        String chip,
        String firmware,
        String netdev,
        int functions,
        @Nullable Role fixedRole,
        List<String> bond,
        @Nullable PciPlace dma) {
    static final String CLASS = "/sys/class/infiniband";

    public Port {
        bond = List.copyOf(bond);
    }

    Port(
            String device,
            int number,
            @Nullable PciPlace place,
            Layer layer,
            String board,
            String netdev,
            int functions,
            @Nullable Role fixedRole) {
        this(device, number, place, layer, board, "", "", netdev, functions, fixedRole, List.of(), null);
    }

    /** Ports are the keys of maps that each round reads, and hashing the whole PCI path would cost more than that. */
    @Override
    public int hashCode() {
        return 31 * device.hashCode() + number;
    }

    Port withRole(Role role) {
        return new Port(device, number, place, layer, board, chip, firmware, netdev, functions, role, bond, dma);
    }

    Port withBond(List<String> members) {
        return new Port(
                device, number, place, layer, board, chip, firmware, netdev, functions, fixedRole, members, dma);
    }

    Port withDma(@Nullable PciPlace engine) {
        return new Port(
                device, number, place, layer, board, chip, firmware, netdev, functions, fixedRole, bond, engine);
    }

    /** As NCCL and the kernel's tools have it: {@code mlx5_0/1}. Empty if it has no device. */
    public String name() {
        return device.isEmpty() ? "" : device + "/" + number;
    }

    /** Its name, or its address if it has no device. */
    public String label() {
        return device.isEmpty() ? pci() : name();
    }

    /** Its function's address; empty if it has none. */
    public String pci() {
        return place == null ? "" : place.name();
    }

    /** What it is remembered by. Names follow the order of probing, so they shift when a card is lost. */
    public String id() {
        return (place == null || fixedRole == Role.VIRTUAL ? device : place.name()) + "/" + position();
    }

    /** The host path of its folder in sysfs. */
    public String folder() {
        return CLASS + "/" + device + "/ports/" + number;
    }

    /** The host path of the folder that holds its function's network interfaces. */
    public String interfaces() {
        return place == null
                ? CLASS + "/" + device + "/device/net"
                : place.device().file("net");
    }

    /** The same for all ports of one card. */
    public String card() {
        return place == null ? device : place.device().address().toString();
    }

    /** Which socket of its card it is. Sites cable the same sockets on every card. */
    public String socket() {
        return pci().substring(pci().indexOf('.') + 1) + "/" + position();
    }

    /** Whether it is a function's one uplink in switchdev mode. No function has more than two ports of its own. */
    public boolean isNumberedAsUplink() {
        return number > 2;
    }

    /** An uplink's number follows the count of virtual functions, and is 1 in legacy mode or with no driver. */
    private int position() {
        return isNumberedAsUplink() ? 1 : number;
    }

    /** The same for ports of like cards in the same mode. It needs no driver, so a dead card keeps it. */
    public String model() {
        return place == null
                ? layer + " " + board
                : place.device().vendor() + " " + place.device().deviceId() + " " + layer + " " + functions;
    }

    /** The kind of network. */
    public enum Layer {
        INFINIBAND,
        ETHERNET,
        EFA;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
