package dev.gpuvitals.exporter.agent;

import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.internal.OnDemand;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Has the source read its fields on demand before a page or an export shows them. Any thread may call it. */
final class FreshReadings implements Consumer<SourceEvent> {
    private static final CompletableFuture<?> NO_WAIT = CompletableFuture.completedFuture(true);

    private final BooleanSupplier ask;
    private final LongSupplier nanoClock;

    // Guarded by this.
    private CompletableFuture<Boolean> answer = CompletableFuture.completedFuture(true);
    private boolean up;
    private long askedAt;
    private long answeredAt;
    private long waitUntil;

    /** @param ask sends a request without waiting, and tells whether an answer will come */
    FreshReadings(BooleanSupplier ask, LongSupplier nanoClock) {
        this.ask = ask;
        this.nanoClock = nanoClock;
    }

    /**
     * Completes when the readings are fresh. It may never, so wait no longer than {@link OnDemand#PATIENCE}. While an
     * answer is that late, nobody else is made to wait.
     */
    synchronized CompletableFuture<?> request() {
        long now = nanoClock.getAsLong();
        if (up && now - askedAt >= OnDemand.REUSE.toNanos()) {
            askedAt = now;
            if (ask.getAsBoolean() && answer.isDone()) {
                answer = new CompletableFuture<>();
                // Readers that come this often have little patience, and the last answer is still fresh.
                boolean frequent = now - answeredAt < 2 * OnDemand.REUSE.toNanos();
                waitUntil = now + (frequent ? OnDemand.REUSE : OnDemand.PATIENCE).toNanos();
            }
        }
        return now - waitUntil < 0 ? answer : NO_WAIT;
    }

    /** Requests, and waits. */
    void await() {
        try {
            request().get(OnDemand.PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException late) {
            // What has gone stale is withheld.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Call it once the samples of an answer can be read. */
    synchronized void answered() {
        answeredAt = nanoClock.getAsLong();
        answer.complete(true);
    }

    @Override
    public synchronized void accept(SourceEvent event) {
        if (event instanceof SourceEvent.Down) {
            up = false;
            answered();
        } else if (event instanceof SourceEvent.Discovered && !up) {
            // A worker's first poll reads everything.
            up = true;
            askedAt = nanoClock.getAsLong();
        }
    }
}
