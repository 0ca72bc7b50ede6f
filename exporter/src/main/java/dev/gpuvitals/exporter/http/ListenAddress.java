package dev.gpuvitals.exporter.http;

import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.exporter.input.PlainText;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where to listen.
 *
 * @param host empty for every interface; an IPv6 address has no brackets
 * @param port 0 takes any free one
 */
public record ListenAddress(String host, int port) {
    public static final ListenAddress EVERYWHERE = new ListenAddress("", 9400);
    public static final ListenAddress LOOPBACK = new ListenAddress("127.0.0.1", 9400);

    private static final Pattern FORM =
            Pattern.compile("(?:\\[([0-9A-Fa-f.]*:[0-9A-Fa-f:.]+(?:%[\\w.-]+)?)\\]|([\\w.-]*)):(\\d{1,5})");

    /** Reads Go's form of an address, or throws {@link UsageException}. */
    public static ListenAddress parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches() || Integer.parseInt(parts.group(3)) > 65_535) {
            throw new UsageException(
                    PlainText.quote(text) + " is not an address such as :9400, 127.0.0.1:9400 or [::1]:9400");
        }
        return new ListenAddress(
                parts.group(1) != null ? parts.group(1) : parts.group(2), Integer.parseInt(parts.group(3)));
    }

    InetSocketAddress resolve() {
        InetSocketAddress address = host.isEmpty() ? new InetSocketAddress(port) : new InetSocketAddress(host, port);
        if (address.isUnresolved()) {
            throw new UsageException("cannot listen on " + this + " (--address): unknown host");
        }
        return address;
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
