package dev.gpuvitals.exporter.sample;

import dev.gpuvitals.health.model.PciAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Something that has readings. */
public sealed interface Entity {

    /** The GPU that this is, or is part of. */
    default Optional<Gpu> board() {
        return Optional.empty();
    }

    /**
     * A whole GPU.
     *
     * @param id DCGM's id, or NVML's index
     * @param pciBusId as NVML prints it, {@code 00000000:1A:00.0}
     * @param minor the N of {@code /dev/nvidiaN}; -1 if unknown
     */
    record Gpu(int id, String uuid, String pciBusId, String model, int minor) implements Entity {
        @Override
        public Optional<Gpu> board() {
            return Optional.of(this);
        }

        /** A record's own goes through method handles, which are slow in code that runs only once a scrape. */
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Gpu gpu
                    && id == gpu.id
                    && minor == gpu.minor
                    && uuid.equals(gpu.uuid)
                    && pciBusId.equals(gpu.pciBusId)
                    && model.equals(gpu.model);
        }

        @Override
        public int hashCode() {
            return 31 * id + uuid.hashCode();
        }

        /** Empty for a GPU that was lost before it could be asked. */
        public Optional<PciAddress> pci() {
            return PciAddress.parse(pciBusId);
        }

        /** Whether both name one device, whatever number each discovery gave it. */
        public boolean isSameDevice(Gpu other) {
            return (!uuid.isEmpty() && uuid.equals(other.uuid))
                    || (!pciBusId.isEmpty() && pciBusId.equalsIgnoreCase(other.pciBusId))
                    || (id == other.id && uuid.isEmpty() && pciBusId.isEmpty());
        }
    }

    /**
     * A MIG GPU instance.
     *
     * @param id DCGM's entity id, which device selectors use
     * @param instanceId NVML's id, the {@code GPU_I_ID} label
     */
    record GpuInstance(int id, Gpu gpu, int instanceId, String profile) implements Entity {
        @Override
        public Optional<Gpu> board() {
            return Optional.of(gpu);
        }
    }

    /**
     * A MIG compute instance.
     *
     * @param computeId NVML's id, the {@code GPU_CI_ID} label
     * @param uuid the {@code MIG-…} name that the kubelet hands out; empty if unknown
     */
    record ComputeInstance(int id, GpuInstance instance, int computeId, String uuid) implements Entity {
        @Override
        public Optional<Gpu> board() {
            return instance.board();
        }
    }

    /** An NVLink of a GPU that is up. */
    record GpuLink(Gpu gpu, int link) implements Entity {
        @Override
        public Optional<Gpu> board() {
            return Optional.of(gpu);
        }
    }

    record NvSwitch(int id) implements Entity {}

    record SwitchLink(int switchId, int link) implements Entity {}

    /** A CPU socket; the serial is empty if unknown. */
    record Cpu(int id, String serial) implements Entity {}

    record CpuCore(int cpu, int id) implements Entity {}
}
