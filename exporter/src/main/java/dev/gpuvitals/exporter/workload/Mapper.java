package dev.gpuvitals.exporter.workload;

import dev.gpuvitals.exporter.sample.Entity;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Reads who holds what, keeping the last good answer of each input, and matches it to the devices. One thread owns it. */
final class Mapper implements AutoCloseable {
    private final WorkloadSettings settings;
    private final LabelScheme scheme;
    private final Reading<List<Allocation>> kubelet;
    private final Reading<JobFiles.Jobs> jobFiles;
    private final PodCatalog catalog;

    private List<Allocation> allocations = List.of();
    private JobFiles.Jobs jobs = JobFiles.Jobs.NONE;
    private Optional<Instant> refreshed = Optional.empty();

    Mapper(
            WorkloadSettings settings,
            Reading<List<Allocation>> kubelet,
            Reading<JobFiles.Jobs> jobFiles,
            PodCatalog catalog) {
        this.settings = settings;
        this.scheme = new LabelScheme(settings);
        this.kubelet = kubelet;
        this.jobFiles = jobFiles;
        this.catalog = catalog;
    }

    Mapping refresh(List<Entity> entities, Instant now) {
        List<String> errors = new ArrayList<>();
        try {
            allocations = kubelet.read();
        } catch (IOException failure) {
            errors.add(String.valueOf(failure.getMessage()));
        }
        try {
            jobs = jobFiles.read();
        } catch (IOException failure) {
            errors.add(String.valueOf(failure.getMessage()));
        }
        if (errors.isEmpty()) {
            refreshed = Optional.of(now);
        }
        jobs.refusals().stream().findFirst().ifPresent(errors::add);
        catalog.refresh(allocations, now).ifPresent(errors::add);

        DeviceIndex devices = new DeviceIndex(entities);
        Holdings holdings = new Holdings();
        Set<String> unmatched = new TreeSet<>();
        allocations.forEach(allocation -> place(allocation, devices, holdings).ifPresent(unmatched::add));
        jobs.byFile()
                .forEach((file, names) -> names.forEach(job -> devices.jobFile(file)
                        .ifPresentOrElse(
                                device -> holdings.add(device, Holder.ofJob(job), Holdings.Kind.JOB),
                                () -> unmatched.add("job file " + file))));
        return new Mapping(
                holdings.toMap(entities),
                new WorkloadStatus(
                        refreshed,
                        entities.isEmpty() ? List.of() : List.copyOf(unmatched),
                        errors.stream().reduce((a, b) -> a + "; " + b)));
    }

    @Override
    public void close() {
        kubelet.close();
    }

    /** Adds an allocation to the holdings, or else names what could not be matched. */
    private Optional<String> place(Allocation allocation, DeviceIndex devices, Holdings holdings) {
        Allocation.Container container = allocation.container();
        PodDetails pod = catalog.details(container);
        if (allocation.grant() instanceof Allocation.PluginDevice granted) {
            Optional<Entity> device = devices.device(granted.id());
            Holdings.Kind kind = settings.virtualGpus() ? Holdings.Kind.POD_AMONG_OTHERS : Holdings.Kind.POD_ALONE;
            device.ifPresent(
                    found -> holdings.add(found, scheme.holder(container, pod, scheme.labelsOf(granted)), kind));
            return device.isPresent() ? Optional.empty() : Optional.of(granted.id());
        }
        Allocation.Claim claim = (Allocation.Claim) allocation.grant();
        Optional<Entity> device = catalog.deviceUuid(claim).flatMap(devices::device);
        device.ifPresent(found -> holdings.add(
                found, scheme.holder(container, pod, scheme.labelsOf(claim, found)), Holdings.Kind.POD_AMONG_OTHERS));
        String hint = settings.dra() ? "" : " (needs --kubernetes-enable-dra)";
        return device.isPresent()
                ? Optional.empty()
                : Optional.of("DRA device " + claim.pool() + "/" + claim.device() + hint);
    }

    record Mapping(WorkloadMap map, WorkloadStatus status) {}
}
