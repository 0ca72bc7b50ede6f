package dev.gpuvitals.exporter.http;

import java.util.Optional;

/** What a route may know of a request. Valid until the route returns. */
public interface Request {

    /** What the {@code *} of the route's key stands for, decoded; empty for an exact key. It is outside text. */
    String remainder();

    /** The first value of a query parameter. */
    Optional<String> query(String name);

    boolean acceptsGzip();

    /** Whether the client may see evidence, which can show other tenants' processes and logs. */
    boolean trusted();
}
