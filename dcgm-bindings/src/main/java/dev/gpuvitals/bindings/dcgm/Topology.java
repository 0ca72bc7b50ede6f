package dev.gpuvitals.bindings.dcgm;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** What an engine can see. A list is empty where the release, or a module that it lacks, cannot tell. */
public final class Topology {
    private static final int MAX_GPUS = 32;
    private static final int MAX_SWITCHES = 12;
    private static final int MAX_MIG_ENTITIES = 448;
    private static final int MIG_ENTITY_BYTES = 164;
    private static final int MAX_CPUS = 8;
    private static final int LINK_UP = 3;

    /** Newest first: a release refuses those that it does not know. */
    private static final List<LinkLayout> LINK_LAYOUTS =
            List.of(new LinkLayout(5, 36, 256), new LinkLayout(4, 18, 256), new LinkLayout(3, 18, 64));

    private final Session session;
    private final DcgmVersion release;

    /** Reused, because a small heap is collected too rarely to free a direct buffer for each look. */
    private final ByteBuffer scratch = Structs.allocate(8 + MAX_MIG_ENTITIES * MIG_ENTITY_BYTES);

    /** A GPU's names. Each is empty while the driver does not answer for it. */
    public record Identity(String uuid, String pciBusId, String model) {}

    /**
     * A GPU instance, whose parent is a GPU, or a compute instance, whose parent is a GPU instance.
     *
     * @param nvmlId NVML's id for it within its parent
     * @param nvmlProfile NVML's profile id, which tells a new instance from an old one with the same ids
     */
    public record MigEntity(EntityId entity, int parent, int nvmlId, int nvmlProfile) {}

    /** An NVLink of a GPU or a switch. */
    public record Link(EntityId entity, EntityId parent, int index) {}

    /** A socket; only NVIDIA's own CPUs are listed. The serial is empty before DCGM 4. */
    public record Cpu(int id, String serial, List<Integer> cores) {}

    /** The status is NVML's {@code nvmlGpuP2PStatus_t}. */
    public record Peer(int gpu, int peer, int status) {}

    /** One version of {@code dcgmNvLinkStatus}: two tables, each a count and rows of an id and its links' states. */
    private record LinkLayout(int version, int gpuLinks, int switchLinks) {
        int switchTable() {
            return 8 + MAX_GPUS * 4 * (1 + gpuLinks);
        }

        int size() {
            return switchTable() + 4 + MAX_SWITCHES * 4 * (1 + switchLinks);
        }
    }

    Topology(Session session, DcgmVersion release) {
        this.session = session;
        this.release = release;
    }

    /** The ids of all GPUs, lost ones included. There are none, and no error, if the engine found no driver. */
    public List<Integer> gpus() throws DcgmException {
        int[] ids = new int[MAX_GPUS];
        int[] count = {0};
        session.check("dcgmGetAllDevices", session.lib().dcgmGetAllDevices(session.handle(), ids, count));
        return Arrays.stream(ids).limit(count[0]).boxed().toList();
    }

    /** Asks the driver now. */
    public Identity identity(int gpu) throws DcgmException {
        int code = session.lib().dcgmGetDeviceAttributes(session.handle(), gpu, blank(3, 5220));
        session.check("dcgmGetDeviceAttributes", code);
        return new Identity(Structs.name(scratch, 4148), Structs.name(scratch, 3636), Structs.name(scratch, 3380));
    }

    public List<MigEntity> migEntities() throws DcgmException {
        List<MigEntity> found = new ArrayList<>();
        int code = session.lib().dcgmGetGpuInstanceHierarchy(session.handle(), blank(2, scratch.capacity()));
        int count = session.supported("dcgmGetGpuInstanceHierarchy", code)
                ? Structs.count(scratch, 4, MAX_MIG_ENTITIES)
                : 0;
        for (int at = 8; at < 8 + count * MIG_ENTITY_BYTES; at += MIG_ENTITY_BYTES) {
            boolean compute = scratch.getInt(at) == EntityId.Kind.COMPUTE_INSTANCE.code;
            found.add(new MigEntity(
                    new EntityId(
                            compute ? EntityId.Kind.COMPUTE_INSTANCE : EntityId.Kind.GPU_INSTANCE,
                            scratch.getInt(at + 4)),
                    scratch.getInt(at + 12),
                    scratch.getInt(at + (compute ? 152 : 148)),
                    scratch.getInt(at + 156)));
        }
        return found;
    }

    public List<Integer> switches() throws DcgmException {
        int[] ids = new int[MAX_SWITCHES];
        int[] count = {ids.length};
        int code = session.lib().dcgmGetEntityGroupEntities(session.handle(), EntityId.Kind.SWITCH.code, ids, count, 0);
        return session.supported("dcgmGetEntityGroupEntities", code)
                ? Arrays.stream(ids).limit(count[0]).boxed().toList()
                : List.of();
    }

    /** The links that are up. DCGM 4.0 to 4.2 cannot address those of a parent other than 0, which are left out. */
    public List<Link> links() throws DcgmException {
        List<Link> found = new ArrayList<>();
        for (LinkLayout layout : LINK_LAYOUTS) {
            int code = session.lib().dcgmGetNvLinkLinkStatus(session.handle(), blank(layout.version(), layout.size()));
            if (session.supported("dcgmGetNvLinkLinkStatus", code)) {
                readLinks(EntityId.Kind.GPU, 4, MAX_GPUS, layout.gpuLinks(), found);
                readLinks(EntityId.Kind.SWITCH, layout.switchTable(), MAX_SWITCHES, layout.switchLinks(), found);
            }
            if (code != Session.VERSION_MISMATCH) {
                break;
            }
        }
        return found;
    }

    public List<Cpu> cpus() throws DcgmException {
        boolean serials = release.isAtLeast(4, 0);
        String call = serials ? "dcgmGetCpuHierarchy_v2" : "dcgmGetCpuHierarchy";
        int stride = serials ? 400 : 144;
        int code = session.lib().callIfPresent(call, session.handle(), blank(serials ? 2 : 1, 8 + MAX_CPUS * stride));
        int count = session.supported(call, code) ? Structs.count(scratch, 4, MAX_CPUS) : 0;
        List<Cpu> found = new ArrayList<>();
        for (int at = 8; at < 8 + count * stride; at += stride) {
            BitSet cores = BitSet.valueOf(
                    scratch.slice(at + 16, 128).order(ByteOrder.nativeOrder()).asLongBuffer());
            found.add(new Cpu(
                    scratch.getInt(at),
                    serials ? Structs.name(scratch, at + 144) : "",
                    cores.stream().boxed().toList()));
        }
        return found;
    }

    /** Every ordered pair of GPUs, from DCGM 4.3 on. */
    public List<Peer> peers() throws DcgmException {
        int stride = 4 * (1 + MAX_GPUS);
        int code = session.lib()
                .callIfPresent("dcgmGetNvLinkP2PStatus", session.handle(), blank(1, 8 + MAX_GPUS * stride));
        int count = session.supported("dcgmGetNvLinkP2PStatus", code) ? Structs.count(scratch, 4, MAX_GPUS) : 0;
        List<Peer> found = new ArrayList<>();
        for (int row = 0; row < count; row++) {
            int at = 8 + row * stride;
            for (int peer = 0; peer < count; peer++) {
                if (peer != row) {
                    found.add(new Peer(scratch.getInt(at), peer, scratch.getInt(at + 4 + 4 * peer)));
                }
            }
        }
        return found;
    }

    /** The profiling fields that a GPU has. */
    public BitSet profilingFields(int gpu) throws DcgmException {
        int code = session.lib()
                .dcgmProfGetSupportedMetricGroups(
                        session.handle(), blank(3, 1376).putInt(8, gpu));
        session.check("dcgmProfGetSupportedMetricGroups", code);
        BitSet fields = new BitSet();
        for (int group = 0; group < Structs.count(scratch, 12, 10); group++) {
            int at = 16 + group * 136;
            for (int i = 0; i < Structs.count(scratch, at + 4, 64); i++) {
                fields.set(scratch.getChar(at + 8 + 2 * i));
            }
        }
        return fields;
    }

    private void readLinks(EntityId.Kind kind, int table, int maxRows, int links, List<Link> found) {
        for (int row = 0; row < Structs.count(scratch, table, maxRows); row++) {
            int at = table + 4 + row * 4 * (1 + links);
            int parent = scratch.getInt(at);
            // From 4.0 to 4.2 the parent lies beyond the 32 bits of an entity id.
            boolean addressable = parent == 0 || release.isAtLeast(4, 3) || !release.isAtLeast(4, 0);
            for (int index = 0; addressable && index < links; index++) {
                if (scratch.getInt(at + 4 + 4 * index) == LINK_UP) {
                    int id = kind.code | index << 8 | parent << (release.isAtLeast(4, 0) ? 24 : 16);
                    found.add(new Link(new EntityId(EntityId.Kind.LINK, id), new EntityId(kind, parent), index));
                }
            }
        }
    }

    private ByteBuffer blank(int version, int size) {
        for (int at = 0; at < size; at += 8) {
            scratch.putLong(at, 0);
        }
        return Structs.stamp(scratch, version, size);
    }
}
