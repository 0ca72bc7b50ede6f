package dev.gpuvitals.exporter.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextEncoderTest {
    private static final Family M = new Family("m", Family.Type.GAUGE, "");

    @Test
    void writesOneHeaderAndEscapesOutsideText() {
        Family family = new Family("DCGM_X", Family.Type.COUNTER, "a\\b\nc");
        String page = Pages.render(text -> {
            text.whole(family, Labels.of("pod", "a\"b\\\n} 1"), Labels.of("x", "y"), 1);
            text.whole(family, Labels.NONE, Labels.NONE, 2);
        });
        assertThat(page).isEqualTo("""
                # HELP DCGM_X a\\\\b\\nc
                # TYPE DCGM_X counter
                DCGM_X{pod="a\\"b\\\\\\n} 1",x="y"} 1
                DCGM_X 2
                """);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 7, 8, '\r', 0x1b, 0x7f, 0x9b, 0x202e, 0x2066})
    void aCharacterThatATerminalActsOnIsReplaced(int character) {
        String text = "a" + (char) character + "é";
        Family family = new Family("m", Family.Type.GAUGE, text);
        assertThat(Pages.render(page -> page.whole(family, Labels.of("job", text), Labels.NONE, 1)))
                .isEqualTo("# HELP m a\uFFFDé\n# TYPE m gauge\nm{job=\"a\uFFFDé\"} 1\n");
    }

    @ParameterizedTest
    @CsvSource({
        "95,95.000000",
        "0,0.000000",
        "0.9999999,1.000000",
        "1e-12,1.0E-12",
        "-2.5,-2.5",
        "NaN,NaN",
        "Infinity,Inf",
        "1980000000.25,1980000000.250000"
    })
    void printsDecimalsAsDcgmExporterDoesUnlessThatHidesTheValue(double value, String expected) {
        assertThat(decimal(value)).isEqualTo(expected);
    }

    @Property(seed = "1")
    void everyLongReadsBack(@ForAll long value) {
        assertThat(valueIn(Pages.render(text -> text.whole(M, Labels.NONE, Labels.NONE, value))))
                .isEqualTo(Long.toString(value));
    }

    @Property(seed = "2")
    void everyDoubleReadsBackToSixDecimals(@ForAll double value) {
        assertThat(Double.parseDouble(decimal(value))).isCloseTo(value, within(1e-6 + Math.ulp(value)));
    }

    @Test
    void aLimitLeavesOutWholeSeriesAndHoldsForOneWriter() {
        Family first = new Family("a", Family.Type.GAUGE, "");
        Family second = new Family("b", Family.Type.GAUGE, "");
        assertThat(Pages.render(text -> {
                            assertThat(text.writeUpTo(1, sink -> {
                                        sink.whole(first, Labels.NONE, Labels.NONE, 1);
                                        sink.decimal(second, Labels.NONE, Labels.NONE, 2);
                                    }))
                                    .isFalse();
                            text.whole(second, Labels.NONE, Labels.NONE, 3);
                        })
                        .lines()
                        .filter(line -> !line.startsWith("#")))
                .containsExactly("a 1", "b 3");
    }

    private static String decimal(double value) {
        return valueIn(Pages.render(text -> text.decimal(M, Labels.NONE, Labels.NONE, value)));
    }

    private static String valueIn(String page) {
        return page.substring(page.lastIndexOf(' ')).strip();
    }
}
