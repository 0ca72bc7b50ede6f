package dev.gpuvitals.bindings.dcgm;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where an nv-hostengine listens.
 *
 * @param target {@code host:port}, {@code cid:port} or a socket's path
 */
public record EngineAddress(Transport transport, String target) {
    private static final int DEFAULT_PORT = 5555;
    /** What fits in {@code sun_path}. */
    private static final int MAX_PATH_BYTES = 107;

    private static final Pattern HOST_AND_PORT =
            Pattern.compile("([\\w.-]{1,253}|\\[[\\p{XDigit}:.]{2,45}(?:%[\\w.-]{1,15})?])(?::(\\d{1,5}))?");

    /** How it is reached. VSOCK needs DCGM 4.5. */
    public enum Transport {
        TCP("tcp://"),
        UNIX("unix://"),
        VSOCK("vsock://");

        private final String scheme;

        Transport(String scheme) {
            this.scheme = scheme;
        }
    }

    /**
     * Reads {@code host}, {@code host:port}, {@code [v6]:port}, {@code /path}, or one of these after its scheme.
     *
     * @throws IllegalArgumentException with a message for the user
     */
    public static EngineAddress parse(String text) {
        for (Transport transport : Transport.values()) {
            if (text.startsWith(transport.scheme)) {
                return parse(transport, text.substring(transport.scheme.length()), text);
            }
        }
        return parse(text.startsWith("/") || text.startsWith("./") ? Transport.UNIX : Transport.TCP, text, text);
    }

    private static EngineAddress parse(Transport transport, String target, String text) {
        if (transport == Transport.UNIX) {
            if (target.isEmpty() || target.indexOf(0) >= 0 || target.getBytes(UTF_8).length > MAX_PATH_BYTES) {
                throw new IllegalArgumentException("a socket path has 1 to " + MAX_PATH_BYTES + " bytes: " + text);
            }
            return new EngineAddress(transport, target);
        }
        Matcher parts = HOST_AND_PORT.matcher(target);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "expected host:port, tcp://host:port or unix:///path, not '" + text + "'");
        }
        int port = parts.group(2) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(2));
        if (port < 1 || port > 0xffff) {
            throw new IllegalArgumentException("a port is 1 to 65535: " + text);
        }
        return new EngineAddress(transport, parts.group(1) + ":" + port);
    }

    /** The host of a TCP address, without brackets. */
    public Optional<String> host() {
        return transport == Transport.TCP
                ? Optional.of(target.substring(0, target.lastIndexOf(':')).replaceAll("[\\[\\]]", ""))
                : Optional.empty();
    }

    /** The form with a scheme, which {@link #parse} reads back. */
    @Override
    public String toString() {
        return transport.scheme + target;
    }
}
