package dev.gpuvitals.exporter.source.nvml;

import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.bindings.field.FieldCatalog;
import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.bindings.nvml.Device;
import dev.gpuvitals.bindings.nvml.MigLayout;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.internal.OnDemand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A GPU and its parts, as found at one time. */
record GpuLayout(Device device, Entity.Gpu gpu, MigLayout mig, List<Integer> links) {

    /** The GPU, then each GPU instance followed by its compute instances, then the links. */
    List<Entity> entities() {
        List<Entity> entities = new ArrayList<>(List.of(gpu));
        // DCGM numbers both kinds from here, smaller profiles first, and device selectors use its numbers.
        int instanceId = gpu.id() * mig.capacity();
        int computeId = instanceId;
        Entity.GpuInstance instance = null;
        for (MigLayout.Slice slice : slices()) {
            if (instance == null || instance.instanceId() != slice.gpuInstanceId()) {
                instance = new Entity.GpuInstance(instanceId++, gpu, slice.gpuInstanceId(), slice.profile());
                entities.add(instance);
            }
            entities.add(new Entity.ComputeInstance(computeId++, instance, slice.computeInstanceId(), slice.uuid()));
        }
        links.forEach(link -> entities.add(new Entity.GpuLink(gpu, link)));
        return List.copyOf(entities);
    }

    private List<MigLayout.Slice> slices() {
        return mig.slices().stream()
                .sorted(Comparator.comparing(MigLayout.Slice::profile)
                        .thenComparingInt(MigLayout.Slice::gpuInstanceId)
                        .thenComparingInt(MigLayout.Slice::computeInstanceId))
                .toList();
    }

    /** Lays out a plan's fields. As in DCGM, a value of the whole board shows on each MIG instance too. */
    GpuReaders readings(SamplingPlan plan) {
        List<Entity> entities = entities();
        int firstLink = entities.size() - links.size();
        int[] everyPart = IntStream.range(0, firstLink).toArray();
        List<DeviceSeries> whole = new ArrayList<>();
        List<Integer> divided = new ArrayList<>();
        for (int field : plan.fields().keySet()) {
            long rest = rest(plan, field);
            if (FieldTable.isOfLink(field) && !links.isEmpty()) {
                for (int i = 0; i < links.size(); i++) {
                    whole.add(new DeviceSeries(field, FieldTable.ofLink(field, links.get(i)), rest, firstLink + i));
                }
            } else if (field != FieldIds.XID_ERRORS) {
                boolean own = firstLink > 1 && isOfInstance(field);
                whole.add(new DeviceSeries(field, FieldTable.ofGpu(field), rest, own ? new int[] {0} : everyPart));
                if (own) {
                    divided.add(field);
                }
            }
        }
        GpuReaders readings = new GpuReaders();
        readings.add(device, whole);
        for (int at = 1; at < firstLink; at++) {
            if (entities.get(at) instanceof Entity.GpuInstance instance) {
                addInstance(readings, instance.instanceId(), at, divided, plan);
            }
        }
        return readings;
    }

    /** NVML measures a GPU instance as a whole, so its compute instances show its values. */
    private void addInstance(GpuReaders readings, int instanceId, int at, List<Integer> fields, SamplingPlan plan) {
        List<MigLayout.Slice> own = slices().stream()
                .filter(slice -> slice.gpuInstanceId() == instanceId)
                .toList();
        int[] parts = IntStream.rangeClosed(at, at + own.size()).toArray();
        List<DeviceSeries> series = fields.stream()
                .map(field -> new DeviceSeries(field, FieldTable.ofGpu(field), rest(plan, field), parts))
                .toList();
        readings.add(device, own.get(0).device(), instanceId, series);
    }

    private static boolean isOfInstance(int field) {
        return FieldCatalog.byId(field)
                .filter(known -> known.level() == Field.Level.GPU_I || known.level() == Field.Level.GPU_CI)
                .isPresent();
    }

    /** A field is read in the tick nearest to its time, and in every tick if that is its interval. */
    private static long rest(SamplingPlan plan, int field) {
        Map<Integer, Duration> fields = plan.fields();
        long interval = (plan.onDemand().contains(field) ? OnDemand.UNASKED : fields.getOrDefault(field, plan.tick()))
                .toMillis();
        long tick = plan.tick().toMillis();
        return interval <= tick ? 0 : interval - tick / 2;
    }
}
