package dev.gpuvitals.bindings.dcgm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EngineAddressTest {
    @ParameterizedTest
    @CsvSource({
        "localhost, tcp://localhost:5555",
        "nvidia-dcgm:5556, tcp://nvidia-dcgm:5556",
        "tcp://127.0.0.1:80, tcp://127.0.0.1:80",
        "[::1]:80, tcp://[::1]:80",
        "/run/he.sock, unix:///run/he.sock",
        "unix:///run/he.sock, unix:///run/he.sock",
        "vsock://3:5555, vsock://3:5555"
    })
    void readsEachForm(String text, String full) {
        assertThat(EngineAddress.parse(text)).hasToString(full);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ":5555", "host:", "host:0", "host:65536", "http://host", "unix://", "a b:1", "::1"})
    void refusesTheRest(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> EngineAddress.parse(text));
    }

    @Test
    void onlyTcpHasAHost() {
        assertThat(EngineAddress.parse("[::1]:80").host()).contains("::1");
        assertThat(EngineAddress.parse("/run/he.sock").host()).isEmpty();
    }

    @Property(seed = "1", tries = 300)
    void whatItAcceptsItReadsBack(
            @ForAll @StringLength(max = 8) @Chars({'a', '1', '9', ':', '/', '[', ']', '.'}) String text) {
        EngineAddress address;
        try {
            address = EngineAddress.parse(text);
        } catch (IllegalArgumentException refused) {
            assertThat(refused).hasMessageContaining(text);
            return;
        }
        assertThat(EngineAddress.parse(address.toString())).isEqualTo(address);
    }
}
