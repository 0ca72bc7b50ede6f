package dev.gpuvitals.exporter.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Consumer;

/** Renders series for a test to read. */
public final class Pages {
    private Pages() {}

    public static String render(Consumer<TextEncoder> series) {
        StringBuilder page = new StringBuilder();
        TextEncoder encoder = new TextEncoder(chunk -> page.append(UTF_8.decode(chunk)));
        series.accept(encoder);
        encoder.flush();
        return page.toString();
    }
}
