package dev.gpuvitals.exporter.window;

import dev.gpuvitals.bindings.field.FieldCatalog;
import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.exporter.text.Family;
import dev.gpuvitals.exporter.text.Labels;
import java.util.ArrayList;
import java.util.List;

/**
 * A quantity that has a sliding window.
 *
 * @param fastField what feeds it while the fast lane runs; {@code field} does otherwise
 * @param scale from DCGM's unit to the served one
 */
record Track(String name, int field, int fastField, double scale, Families families, Labels labels) {
    /** The position of power in {@link #all}. */
    static final int POWER = 0;

    private static final Families OTHER = Families.of("field", "", "field, in DCGM's unit,");

    /** Power, SM clock and utilisation, then the fast lane's other fields. */
    static List<Track> all(List<Integer> fastFields) {
        int fastPower =
                fastFields.contains(FieldIds.POWER_USAGE_INSTANT) ? FieldIds.POWER_USAGE_INSTANT : FieldIds.POWER_USAGE;
        List<Track> tracks = new ArrayList<>(List.of(
                named("power", "_watts", "power draw", FieldIds.POWER_USAGE, fastPower, 1),
                named("sm_clock", "_hertz", "SM clock", FieldIds.SM_CLOCK, FieldIds.SM_CLOCK, 1e6),
                named("utilization", "_ratio", "utilisation", FieldIds.GPU_UTIL, FieldIds.GPU_UTIL, 0.01)));
        for (int field : fastFields) {
            boolean taken = tracks.stream().anyMatch(track -> track.field == field || track.fastField == field);
            if (!taken && field != FieldIds.CLOCKS_EVENT_REASONS) {
                String name = FieldCatalog.get(field).name();
                tracks.add(new Track(name, field, field, 1, OTHER, Labels.of("field", name)));
            }
        }
        return List.copyOf(tracks);
    }

    private static Track named(String name, String unit, String words, int field, int fastField, double scale) {
        return new Track(name, field, fastField, scale, Families.of(name, unit, words), Labels.NONE);
    }

    record Families(Family min, Family max, Family mean) {
        static Families of(String name, String unit, String words) {
            String prefix = "gpuvitals_" + name + "_window_";
            String help = " " + words + " over the sliding window.";
            return new Families(
                    new Family(prefix + "min" + unit, Family.Type.GAUGE, "Lowest" + help),
                    new Family(prefix + "max" + unit, Family.Type.GAUGE, "Highest" + help),
                    new Family(prefix + "mean" + unit, Family.Type.GAUGE, "Mean" + help));
        }
    }
}
