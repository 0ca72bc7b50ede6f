package dev.gpuvitals.exporter.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.TypeConversionException;

class UnitsTest {
    @ParameterizedTest
    @CsvSource({"0,0", "500ms,500", "3s,3000", "1m30s,90000", "10m0s,600000", "1.5h,5400000", ".5s,500", "2d,172800000"
    })
    void readsDurations(String text, long millis) {
        assertThat(Durations.parse(text)).hasMillis(millis);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "20", "-1s", "s", "1s1", "1 s", "1w", "9999999999999999999h"})
    void refusesWhatIsNoDuration(String text) {
        assertThatThrownBy(() -> Durations.parse(text)).isInstanceOf(TypeConversionException.class);
    }

    @Test
    void aBareNumberIsMillisecondsWhereDcgmExporterSaysSo() {
        assertThat(new Durations.Millis().convert("30000")).hasSeconds(30);
        assertThat(new Durations.Millis().convert("3s")).hasSeconds(3);
    }

    @Property(seed = "1", tries = 300)
    void readsWhatItWrites(@ForAll @LongRange(max = 300_000_000_000_000_000L) long nanos) {
        assertThat(Durations.parse(Durations.format(Duration.ofNanos(nanos)))).hasNanos(nanos);
    }

    @ParameterizedTest
    @CsvSource({"0,0", "4096,4096", "64MiB,67108864", "64Mi,67108864", "1.5GB,1500000000", "2 kb,2000"})
    void readsSizes(String text, long bytes) {
        assertThat(new ByteSize().convert(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "MiB", "1XB", "999999999999999TiB"})
    void refusesWhatIsNoSize(String text) {
        assertThatThrownBy(() -> new ByteSize().convert(text)).isInstanceOf(TypeConversionException.class);
    }
}
