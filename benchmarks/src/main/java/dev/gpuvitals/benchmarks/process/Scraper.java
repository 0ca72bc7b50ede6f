package dev.gpuvitals.benchmarks.process;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;

/** Reads a loopback port on the caller's thread, over one kept connection, as Prometheus does. */
public record Scraper(int port) {
    private static final int TIMEOUT_MILLIS = 30_000;

    /** Reads the page and forgets it. */
    public void scrape(boolean gzip) throws IOException {
        try (InputStream page = open("/metrics", gzip)) {
            page.transferTo(OutputStream.nullOutputStream());
        }
    }

    /** Empty while the path does not answer 200. */
    String text(String path) {
        try (InputStream page = open(path, false)) {
            return new String(page.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException notYet) {
            return "";
        }
    }

    private InputStream open(String path, boolean gzip) throws IOException {
        HttpURLConnection http = (HttpURLConnection)
                URI.create("http://127.0.0.1:" + port + path).toURL().openConnection(Proxy.NO_PROXY);
        http.setReadTimeout(TIMEOUT_MILLIS);
        http.setRequestProperty("Accept-Encoding", gzip ? "gzip" : "identity");
        return http.getInputStream();
    }
}
