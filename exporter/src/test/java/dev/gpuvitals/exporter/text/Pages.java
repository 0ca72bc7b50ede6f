package dev.gpuvitals.exporter.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Consumer;

/** Renders series for a test to read. */
public final class Pages {
    private Pages() {}

    public static String render(Consumer<TextEncoder> series) {
        TextEncoder encoder = new TextEncoder();
        series.accept(encoder);
        return UTF_8.decode(encoder.text()).toString();
    }
}
