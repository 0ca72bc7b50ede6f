package dev.gpuvitals.exporter.workload;

import dev.gpuvitals.exporter.input.PlainText;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SourceEvent.ProcessUse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tracker's work, one round at a time. One thread runs the rounds; any may feed it and read its results. */
final class Refresher implements AutoCloseable {
    static final Duration INTERVAL = Duration.ofSeconds(10);
    static final Duration PROCESSES_STALE_AFTER = Duration.ofSeconds(30);

    private static final Logger LOG = LoggerFactory.getLogger(WorkloadTracker.class);
    private static final int MAX_LOGGED_IDS = 8;

    private final Mapper mapper;
    private final Tracer tracer;
    private final Clock clock;

    private volatile List<Entity> entities = List.of();
    private volatile Processes processes = new Processes(List.of(), Instant.EPOCH);

    // Written only by the thread that runs the rounds.
    private volatile WorkloadMap map = WorkloadMap.EMPTY;
    private volatile WorkloadStatus status = WorkloadStatus.NONE;
    private volatile Usage usage = new Usage(List.of(), Instant.EPOCH);
    private List<Entity> mapped = List.of();
    private Instant mappedAt = Instant.EPOCH;
    private Set<Integer> pids = Set.of();

    Refresher(Mapper mapper, Tracer tracer, Clock clock) {
        this.mapper = mapper;
        this.tracer = tracer;
        this.clock = clock;
    }

    void entities(List<Entity> discovered) {
        entities = List.copyOf(discovered);
    }

    void processes(List<ProcessUse> running) {
        processes = new Processes(List.copyOf(running), clock.instant());
    }

    WorkloadMap map() {
        return map;
    }

    WorkloadStatus status() {
        return status;
    }

    List<PodUse> usage() {
        Usage last = usage;
        return hasPassed(PROCESSES_STALE_AFTER, last.at()) ? List.of() : last.uses();
    }

    List<String> namesOn(Entity.Gpu gpu) {
        if (usage.uses().isEmpty() && map.holders(gpu).isEmpty()) {
            return List.of();
        }
        Stream<Holder> users =
                usage().stream().filter(use -> use.gpu().equals(gpu)).map(PodUse::holder);
        return Stream.concat(map.holders(gpu).stream(), users)
                .map(Holder::name)
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }

    void run() {
        List<Entity> devices = entities;
        Processes running = processes;
        Set<Integer> current = running.list().stream().map(ProcessUse::pid).collect(Collectors.toSet());
        // A new process often means a new pod, which should not wait for its labels.
        if (hasPassed(INTERVAL, mappedAt) || !devices.equals(mapped) || !pids.containsAll(current)) {
            mappedAt = clock.instant();
            mapped = devices;
            publish(mapper.refresh(devices, mappedAt));
        }
        pids = current;
        List<PodUse> uses = split(devices, running.list());
        usage = new Usage(uses.equals(usage.uses()) ? usage.uses() : uses, running.at());
    }

    /** Records what stopped a round. */
    void failed(RuntimeException bug) {
        Optional<String> error = Optional.of(bug.toString());
        if (!error.equals(status.error())) {
            LOG.error("Workload mapping failed, and keeps its last result", bug);
        }
        status = new WorkloadStatus(status.refreshed(), status.unmatched(), error);
    }

    @Override
    public void close() {
        mapper.close();
    }

    private void publish(Mapper.Mapping next) {
        if (!next.map().equals(map)) {
            map = next.map();
        }
        Optional<String> error = next.status().error();
        if (!error.equals(status.error()) && !Thread.currentThread().isInterrupted()) {
            error.ifPresentOrElse(
                    why -> LOG.warn("Workload labels may be old or missing: {}", PlainText.escape(why)),
                    () -> LOG.info("Workload labels are up to date again"));
        }
        List<String> unmatched = next.status().unmatched();
        if (!new HashSet<>(status.unmatched()).containsAll(unmatched)) {
            LOG.warn(
                    "{} allocated device(s) match no GPU here: {}",
                    unmatched.size(),
                    unmatched.stream()
                            .limit(MAX_LOGGED_IDS)
                            .map(PlainText::quote)
                            .toList());
        }
        status = next.status();
    }

    private List<PodUse> split(List<Entity> devices, List<ProcessUse> running) {
        List<Entity.Gpu> gpus = devices.stream()
                .flatMap(device -> device.board().stream())
                .distinct()
                .toList();
        Map<Integer, Owner> owners = tracer.trace(
                pids, gpus.stream().flatMap(gpu -> map.holders(gpu).stream()).toList());
        List<PodUse> uses = new ArrayList<>();
        for (Entity.Gpu gpu : gpus) {
            UsageSplit split = new UsageSplit(gpu, map.holders(gpu));
            for (ProcessUse process : running) {
                if (process.gpu() == gpu.id()) {
                    Entity device = devices.stream()
                            .filter(d -> d instanceof Entity.GpuInstance mig
                                    && mig.gpu().equals(gpu)
                                    && mig.instanceId() == process.instanceId())
                            .findFirst()
                            .orElse(gpu);
                    split.add(process, owners.getOrDefault(process.pid(), Owner.Other.UNKNOWN), map.holders(device));
                }
            }
            uses.addAll(split.uses());
        }
        return List.copyOf(uses);
    }

    /** It is also true if the clock was set back by that much. */
    private boolean hasPassed(Duration time, Instant since) {
        return Duration.between(since, clock.instant()).abs().compareTo(time) >= 0;
    }

    /** Finds whose the processes are. */
    interface Tracer {
        /** The holders are those of all GPUs, whose pods' UIDs may help. */
        Map<Integer, Owner> trace(Set<Integer> pids, List<Holder> holders);
    }

    private record Processes(List<ProcessUse> list, Instant at) {}

    private record Usage(List<PodUse> uses, Instant at) {}
}
