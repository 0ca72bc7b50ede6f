package dev.gpuvitals.exporter.api;

import dev.gpuvitals.exporter.http.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files of the status page. They are read for each request, since most agents are never asked for them. */
final class StatusPage {
    private static final Pattern NAME = Pattern.compile("[a-z]+\\.(css|js|svg)");
    private static final Map<String, String> TYPES = Map.of(
            "css", "text/css; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "svg", "image/svg+xml");

    /** With Trusted Types required and none allowed, a browser refuses every way of turning a string into markup. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types 'none'";

    private StatusPage() {}

    static Reply index() {
        return read("index.html", "text/html; charset=utf-8");
    }

    static Reply asset(String name) {
        Matcher plain = NAME.matcher(name);
        return plain.matches() ? read(name, TYPES.getOrDefault(plain.group(1), "text/plain")) : notFound();
    }

    private static Reply read(String name, String type) {
        try (InputStream file = StatusPage.class.getResourceAsStream("page/" + name)) {
            return file == null
                    ? notFound()
                    : Reply.of(200, type, file.readAllBytes()).withHeader("Content-Security-Policy", POLICY);
        } catch (IOException damagedJar) {
            throw new UncheckedIOException(damagedJar);
        }
    }

    private static Reply notFound() {
        return Reply.text(404, "404 page not found\n");
    }
}
