package dev.gpuvitals.exporter.http;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * How to serve.
 *
 * @param systemdSocket listen on the socket that systemd passed in, not on the address
 * @param webConfig a file in the format of Prometheus's exporter-toolkit
 * @param readTimeout how long a client may take to send a request, the TLS handshake included
 * @param writeTimeout how long a reply may take to be made and read
 * @param exposeEvidence trust every client
 */
public record WebSettings(
        ListenAddress address,
        boolean systemdSocket,
        Optional<Path> webConfig,
        Duration readTimeout,
        Duration writeTimeout,
        boolean exposeEvidence) {

    /** Plain HTTP with the default time-outs. */
    public static WebSettings on(ListenAddress address) {
        return new WebSettings(address, false, Optional.empty(), Duration.ofSeconds(10), Duration.ofSeconds(30), false);
    }
}
