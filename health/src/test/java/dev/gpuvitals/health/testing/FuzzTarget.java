package dev.gpuvitals.health.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.stream.Stream;

/**
 * A parser, and what must hold for any input.
 *
 * @param seeds sound inputs, which are where mutation starts
 * @param check throws if the parser crashes or breaks a promise, and returns if it reads or refuses the input
 */
public record FuzzTarget(String name, List<byte[]> seeds, Check<byte[]> check) {
    public static FuzzTarget ofText(String name, Check<String> check, String... seeds) {
        return new FuzzTarget(
                name,
                Stream.of(seeds).map(seed -> seed.getBytes(UTF_8)).toList(),
                input -> check.accept(new String(input, UTF_8)));
    }

    /** A test of one input. */
    public interface Check<T> {
        void accept(T input) throws Exception;
    }
}
