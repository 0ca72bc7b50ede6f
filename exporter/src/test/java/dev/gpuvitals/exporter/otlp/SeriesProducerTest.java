package dev.gpuvitals.exporter.otlp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.text.Family;
import dev.gpuvitals.exporter.text.Labels;
import io.opentelemetry.sdk.metrics.data.PointData;
import io.opentelemetry.sdk.resources.Resource;
import java.time.Clock;
import org.junit.jupiter.api.Test;

class SeriesProducerTest {
    private static final Family ENERGY = new Family("ENERGY", Family.Type.COUNTER, "");

    private long energy;
    private final SeriesProducer producer = new SeriesProducer(
            sink -> sink.whole(ENERGY, Labels.of("gpu", "0"), Labels.NONE, energy), Clock.systemUTC());

    @Test
    void aCounterStartsWhenFirstSeenAndAgainWhenItFalls() {
        PointData first = next(1000);
        PointData second = next(1200);
        PointData afterReload = next(5);

        assertThat(first.getStartEpochNanos()).isEqualTo(first.getEpochNanos());
        assertThat(second.getStartEpochNanos()).isEqualTo(first.getEpochNanos());
        assertThat(afterReload.getStartEpochNanos()).isEqualTo(second.getEpochNanos());
    }

    private PointData next(long value) {
        energy = value;
        return producer.produce(Resource.empty())
                .iterator()
                .next()
                .getData()
                .getPoints()
                .iterator()
                .next();
    }
}
