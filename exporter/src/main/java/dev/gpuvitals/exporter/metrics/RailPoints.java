package dev.gpuvitals.exporter.metrics;

import dev.gpuvitals.health.model.Subject;
import dev.gpuvitals.health.rdma.internal.RailReading;
import dev.gpuvitals.health.topology.internal.Link;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Turns the rails into series. Each has the labels of its first GPU, so that it joins with that GPU's workload. Counters
 * move between any two scrapes, so a rail's labels are kept until something else changes. One thread at a time.
 */
final class RailPoints {
    private static final double BYTES_PER_MEGABIT = 1e6 / 8;

    private final GpuTags gpus;
    private final List<Rail> rails = new ArrayList<>();
    private List<RailReading> readings = List.of();
    private List<Point> points = List.of();
    private long version;

    RailPoints(GpuTags gpus) {
        this.gpus = gpus;
    }

    void update(List<RailReading> next) {
        if (next == readings) {
            return;
        }
        boolean same = next.size() == rails.size();
        for (int i = 0; same && i < next.size(); i++) {
            same = differInCountsAlone(readings.get(i), next.get(i));
        }
        if (!same) {
            rails.clear();
            next.forEach(reading -> rails.add(new Rail(reading)));
            version++;
        }
        readings = next;
        List<Point> all = new ArrayList<>(points.size());
        for (int i = 0; i < next.size(); i++) {
            all.addAll(rails.get(i).counted(next.get(i)));
        }
        points = all;
    }

    List<Point> points() {
        return points;
    }

    /** Changes with anything but the counts. */
    long version() {
        return version;
    }

    private static boolean differInCountsAlone(RailReading one, RailReading other) {
        return one.name().equals(other.name())
                && one.pci().equals(other.pci())
                && one.netdev().equals(other.netdev())
                && one.layer().equals(other.layer())
                && Objects.equals(one.nic(), other.nic())
                && Objects.equals(one.link(), other.link())
                && one.gpus().equals(other.gpus())
                && one.transmitBytes().isPresent() == other.transmitBytes().isPresent()
                && one.receiveBytes().isPresent() == other.receiveBytes().isPresent()
                && one.errors().keySet().equals(other.errors().keySet())
                && one.full().equals(other.full());
    }

    static Tags tagsOf(RailReading rail, GpuTags gpus) {
        return served(rail, gpus).get(0).and("rail", rail.name());
    }

    private static List<Tags> served(RailReading rail, GpuTags gpus) {
        return rail.gpus().isEmpty()
                ? List.of(gpus.of(Subject.NODE))
                : rail.gpus().stream().map(gpus::at).toList();
    }

    /** One rail's points, of which the last are its counters. */
    private final class Rail {
        private final List<Point> own = new ArrayList<>();
        private final String[] errors;
        private final int firstCounter;

        Rail(RailReading rail) {
            for (Tags gpu : served(rail, gpus)) {
                own.add(Metric.RAIL.at(
                        gpu.and("rail", rail.name(), "rail_pci", rail.pci())
                                .and("netdev", rail.netdev(), "link_layer", rail.layer()),
                        1));
            }
            Tags tags = tagsOf(rail, gpus);
            Link.State state = rail.link().state();
            own.add(Metric.RAIL_STATE.at(tags.and("state", state.label()), 1));
            if (state != Link.State.LENT && state != Link.State.UNKNOWN) {
                own.add(Metric.RAIL_UP.at(tags, state == Link.State.ACTIVE));
                own.add(Metric.RAIL_RATE.at(tags, rail.link().megabits() * BYTES_PER_MEGABIT));
            }
            rail.full().forEach(counter -> own.add(Metric.RAIL_COUNTER_FULL.at(tags.and("counter", counter), 1)));
            firstCounter = own.size();
            if (rail.transmitBytes().isPresent()) {
                own.add(Metric.RAIL_TRANSMIT.at(tags, 0));
            }
            if (rail.receiveBytes().isPresent()) {
                own.add(Metric.RAIL_RECEIVE.at(tags, 0));
            }
            errors = rail.errors().keySet().toArray(new String[0]);
            for (String counter : errors) {
                own.add(Metric.RAIL_ERRORS.at(tags.and("counter", counter), 0));
            }
        }

        List<Point> counted(RailReading rail) {
            int at = firstCounter;
            if (rail.transmitBytes().isPresent()) {
                set(at++, rail.transmitBytes().getAsLong());
            }
            if (rail.receiveBytes().isPresent()) {
                set(at++, rail.receiveBytes().getAsLong());
            }
            for (String counter : errors) {
                set(at++, rail.errors().getOrDefault(counter, 0L));
            }
            return own;
        }

        private void set(int at, long count) {
            own.set(at, own.get(at).with((double) count));
        }
    }
}
