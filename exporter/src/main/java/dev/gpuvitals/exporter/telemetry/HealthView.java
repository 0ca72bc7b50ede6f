package dev.gpuvitals.exporter.telemetry;

import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.SourceKind;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.check.Telemetry.Presence;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.check.Telemetry.State;
import dev.gpuvitals.health.model.PciAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Puts readings in the terms of the health checks, which know nothing of sources and field ids. */
public final class HealthView {
    /** How long after it attaches a source may take to deliver its first samples. */
    private static final Duration FIRST_SAMPLES = Duration.ofSeconds(10);

    /** In the order of {@link Reading#IMEX_DOMAIN}. DCGM's other words say that no daemon answered. */
    private static final List<String> IMEX_DOMAIN_STATES = List.of("UP", "DEGRADED", "DOWN");

    private static final List<Map.Entry<Reading, int[]>> FIELDS = Stream.concat(
                    HealthFields.READINGS.entrySet().stream()
                            .map(one -> Map.entry(one.getKey(), new int[] {one.getValue()})),
                    HealthFields.SUMS.entrySet().stream()
                            .map(sum -> Map.entry(
                                    sum.getKey(),
                                    sum.getValue().stream()
                                            .mapToInt(field -> field)
                                            .toArray())))
            .toList();

    private HealthView() {}

    public static Telemetry of(Readings readings) {
        SourceView.Attachment attachment = readings.view().attachment();
        if (attachment.source() == SourceKind.NONE) {
            return Telemetry.OFF;
        }
        List<Telemetry.Gpu> gpus = new ArrayList<>();
        for (Entity.Gpu gpu : readings.view().known()) {
            gpu.pci().ifPresent(pci -> gpus.add(describe(gpu, pci, readings)));
        }
        Duration lasted = Duration.ofNanos(readings.nanos() - attachment.sinceNanos());
        if (attachment.down().isPresent()) {
            SourceEvent.Down down = attachment.down().get();
            return new Telemetry(stateOf(down.cause()), down.detail(), lasted, gpus);
        }
        boolean heard = readings.isSourceUp() || !readings.view().lost().isEmpty();
        if (!attachment.isAttached() || (!heard && lasted.compareTo(FIRST_SAMPLES) < 0)) {
            return new Telemetry(State.STARTING, "waiting for the first samples", lasted, gpus);
        }
        return new Telemetry(
                State.UP, heard ? attachment.note() : "attached, but no GPU gives fresh samples", lasted, gpus);
    }

    private static State stateOf(SourceEvent.Cause cause) {
        return switch (cause) {
            case NO_DRIVER -> State.NO_DRIVER;
            case DRIVER_HUNG -> State.DRIVER_HUNG;
            case RELEASED -> State.RELEASED;
            case NO_LIBRARY, ENGINE_UNREACHABLE, FAILED -> State.BLIND;
        };
    }

    private static Telemetry.Gpu describe(Entity.Gpu gpu, PciAddress pci, Readings readings) {
        int entity = readings.view().inventory().entities().indexOf(gpu);
        Map<Reading, Long> values = new EnumMap<>(Reading.class);
        Set<Reading> silent = EnumSet.noneOf(Reading.class);
        for (Map.Entry<Reading, int[]> fields : FIELDS) {
            read(fields.getKey(), fields.getValue(), entity, readings, values, silent);
        }
        putTexts(entity, readings.view(), values);
        Presence answering = readings.isUp(entity) ? Presence.UP : Presence.SILENT;
        if (readings.view().watches().isEmpty()) {
            silent.add(Reading.HEALTH_WATCHES);
        }
        List<Telemetry.Watch> watches = new ArrayList<>();
        for (SourceEvent.Watch watch : readings.view().watches().orElse(List.of())) {
            if (watch.gpu() == gpu.id() && answering == Presence.UP) {
                watches.add(new Telemetry.Watch(watch.system(), watch.failed(), watch.code(), watch.message()));
            }
        }
        Presence presence = readings.view().lost().contains(gpu) ? Presence.LOST : answering;
        return new Telemetry.Gpu(
                gpu.id(),
                gpu.uuid(),
                pci,
                gpu.model(),
                presence,
                values,
                List.copyOf(watches),
                silent,
                readings.view().identity(gpu, FieldIds.SERIAL),
                readings.view().identity(gpu, FieldIds.VBIOS_VERSION),
                readings.view().identity(gpu, FieldIds.DRIVER_VERSION));
    }

    private static void putTexts(int entity, SourceView view, Map<Reading, Long> values) {
        String cluster = view.texts().getOrDefault(new SourceView.TextKey(entity, FieldIds.FABRIC_CLUSTER_UUID), "");
        if (!cluster.isEmpty()) {
            boolean zero = cluster.chars().allMatch(digit -> digit == '0' || digit == '-');
            values.put(Reading.FABRIC_CLUSTER, zero ? 0 : Integer.toUnsignedLong(cluster.hashCode()) + 1);
        }
        long domain = IMEX_DOMAIN_STATES.indexOf(
                view.texts().getOrDefault(new SourceView.TextKey(entity, FieldIds.IMEX_DOMAIN_STATUS), ""));
        if (domain >= 0) {
            values.put(Reading.IMEX_DOMAIN, domain);
        }
    }

    /** Adds up the fresh values of a reading's fields. With none it is silent, unless the source lacks the first. */
    private static void read(
            Reading reading,
            int[] fields,
            int entity,
            Readings readings,
            Map<Reading, Long> values,
            Set<Reading> silent) {
        long sum = 0;
        boolean fresh = false;
        for (int field : fields) {
            int cell = entity < 0 ? Readings.NONE : readings.cell(entity, field);
            if (cell != Readings.NONE) {
                sum += (long) readings.number(cell);
                fresh = true;
            }
        }
        if (fresh) {
            values.put(reading, sum);
        } else if (entity < 0 || readings.lastKind(entity, fields[0]) != SampleBatch.UNSUPPORTED) {
            silent.add(reading);
        }
    }
}
