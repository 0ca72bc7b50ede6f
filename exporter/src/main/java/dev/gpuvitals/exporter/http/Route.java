package dev.gpuvitals.exporter.http;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One page. It changes nothing, and runs on the server's only I/O thread unless it {@link #mayBlock}. */
@FunctionalInterface
public interface Route {

    /** Answers GET and HEAD. An exception becomes status 500. */
    Reply get(Request request);

    default boolean mayBlock() {
        return false;
    }

    default boolean takesAnyMethod() {
        return false;
    }

    /** Marks a route that reads files, waits for a lock or computes for long. Two such requests run at a time. */
    static Route blocking(Route route) {
        return new MarkedRoute(route, true, route.takesAnyMethod());
    }

    /** Marks a route that answers every method as it does GET, like dcgm-exporter's {@code /metrics}. */
    static Route anyMethod(Route route) {
        return new MarkedRoute(route, route.mayBlock(), true);
    }

    /** Makes a route that starts some work and waits for it, but no longer than the patience. It holds no thread meanwhile. */
    static Route after(Supplier<CompletableFuture<?>> work, Duration patience, Route route) {
        return new WaitingRoute(work, patience, route);
    }
}
