package dev.gpuvitals.exporter.recorder;

import dev.gpuvitals.exporter.sample.Entity;
import java.time.Instant;
import java.util.List;

/**
 * The samples around one incident.
 *
 * @param moment when the finding was raised
 * @param gpus those that the series name by id
 * @param series by GPU, then field
 */
public record Recording(Instant moment, List<Entity.Gpu> gpus, List<Series> series) {

    /** One field of one GPU, in DCGM's unit, oldest sample first. */
    public static final class Series {
        private final int gpu;
        private final int field;
        private final int[] offsetsMillis;
        private final double[] values;

        /** Keeps the arrays, which are of one length. */
        Series(int gpu, int field, int[] offsetsMillis, double[] values) {
            this.gpu = gpu;
            this.field = field;
            this.offsetsMillis = offsetsMillis;
            this.values = values;
        }

        public int gpu() {
            return gpu;
        }

        public int field() {
            return field;
        }

        public int size() {
            return values.length;
        }

        /** Negative before the moment. */
        public int offsetMillis(int sample) {
            return offsetsMillis[sample];
        }

        public double value(int sample) {
            return values[sample];
        }
    }
}
