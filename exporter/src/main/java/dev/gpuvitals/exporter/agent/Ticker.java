package dev.gpuvitals.exporter.agent;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a chore every second on a thread of its own, and goes on after a failure. */
final class Ticker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Ticker.class);

    private final ScheduledExecutorService thread;
    private boolean logged;

    private Ticker(String name) {
        thread = thread(name);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The chore never throws.
    static Ticker everySecond(String name, Runnable chore) {
        Ticker ticker = new Ticker(name);
        ticker.thread.scheduleWithFixedDelay(() -> ticker.run(chore), 0, 1, TimeUnit.SECONDS);
        return ticker;
    }

    /** The thread starts with its first task. */
    static ScheduledExecutorService thread(String name) {
        return Executors.newSingleThreadScheduledExecutor(task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        });
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    private void run(Runnable chore) {
        try {
            chore.run();
        } catch (RuntimeException failure) {
            if (!logged) {
                logged = true;
                LOG.error("A periodic task failed", failure);
            }
        }
    }
}
