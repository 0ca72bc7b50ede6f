package dev.gpuvitals.health.kube;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Owns the thread of one {@link Task}. The thread starts at the first wake, so an unused task costs none. */
final class Stepper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Stepper.class);
    private static final long AFTER_A_BUG = Duration.ofSeconds(30).toNanos();

    private final Semaphore wakes = new Semaphore(0);
    private final Task task;
    private final Thread thread;
    private volatile boolean closed;

    Stepper(String name, Task task) {
        this.task = task;
        thread = new Thread(this::run, name);
        thread.setDaemon(true);
    }

    /** Has the task take a step soon. Never blocks. */
    synchronized void wake() {
        if (closed) {
            return;
        }
        if (thread.getState() == Thread.State.NEW) {
            thread.start();
        } else if (wakes.availablePermits() == 0) {
            wakes.release();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        thread.interrupt();
    }

    private void run() {
        try {
            while (!closed) {
                var unused = wakes.tryAcquire(step(), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException stopped) {
            thread.interrupt();
        }
    }

    private long step() {
        try {
            return task.step();
        } catch (RuntimeException e) {
            LOG.error("{} failed, and will try again", thread.getName(), e);
            return AFTER_A_BUG;
        }
    }

    /** Work that is done in rounds, on one thread. */
    @FunctionalInterface
    interface Task {
        long UNTIL_WOKEN = Long.MAX_VALUE;

        /** Does what is due, and returns the nanoseconds until more is. It may be called earlier. */
        long step();
    }
}
