package dev.gpuvitals.exporter.http;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A route that the server calls once some work is done, or its patience is over. */
record WaitingRoute(Supplier<CompletableFuture<?>> work, Duration patience, Route route) implements Route {
    @Override
    public Reply get(Request request) {
        return route.get(request);
    }

    @Override
    public boolean mayBlock() {
        return route.mayBlock();
    }

    @Override
    public boolean takesAnyMethod() {
        return route.takesAnyMethod();
    }
}
