package dev.gpuvitals.exporter.source.nvml;

import dev.gpuvitals.health.thread.internal.DaemonThreads;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Runs rounds of tasks so that one that hangs holds up no other. One thread does a whole round; only when that takes
 * too long does each waiting task get its own. A task that is still busy is skipped, so it never holds two threads.
 */
final class TaskPool implements AutoCloseable {
    /** NVML runs on the caller's stack, and the worker's default stacks are small. */
    static final long STACK_BYTES = 2 << 20;

    private static final long SLICE_MILLIS = 100;

    /** How often {@link #repeat} looks for a round that is stuck. */
    private static final long LOOK_MILLIS = 500;

    private final ExecutorService threads;
    private final Runnable drain = this::drain;

    // Guarded by this.
    private final Queue<DriverTask> waiting = new ArrayDeque<>();
    private final List<DriverTask> round = new ArrayList<>();
    private int busy;
    private @Nullable RuntimeException failure;
    private @Nullable Repetition repetition;

    /** Calls {@link #run} once, waits until the next round is due, and tells whether there is one. */
    interface Round {
        boolean run() throws InterruptedException;
    }

    TaskPool(String name) {
        threads = Executors.newCachedThreadPool(new DaemonThreads(name, STACK_BYTES));
    }

    /** Runs each task that is not busy, and returns when they are done, or after twice the patience. */
    void run(List<? extends DriverTask> tasks, long nowMillis, long patienceMillis) {
        Repetition own = begin(tasks, nowMillis, patienceMillis);
        if (own != null) {
            drain();
        }
        end(own, patienceMillis);
    }

    /**
     * Repeats a round on a thread that also does the tasks, which spares two wake-ups a round. Returns after the last
     * round, or once a round is overdue. That round then goes no further than its call of {@link #run}.
     */
    synchronized void repeat(Round rounds) throws InterruptedException {
        Repetition started = new Repetition(rounds);
        repetition = started;
        threads.execute(started);
        while (repetition == started) {
            wait(LOOK_MILLIS);
            if (started.inRound && ReadTime.steadyMillis() - started.overdueAt > 0) {
                repetition = null;
                spread(SLICE_MILLIS);
            }
        }
    }

    /** Returns the repetition that the round is part of, if any. */
    private synchronized @Nullable Repetition begin(
            List<? extends DriverTask> tasks, long nowMillis, long patienceMillis) {
        round.clear();
        for (int i = 0; i < tasks.size(); i++) {
            DriverTask task = tasks.get(i);
            if (!task.isBusy()) {
                task.claim(nowMillis);
                round.add(task);
                waiting.add(task);
                busy++;
            }
        }
        if (repetition == null) {
            threads.execute(drain);
        } else {
            repetition.inRound = true;
            repetition.overdueAt = nowMillis + patienceMillis;
        }
        return repetition;
    }

    private synchronized void end(@Nullable Repetition own, long patienceMillis) {
        if (own != null) {
            own.inRound = false;
            if (own != repetition) {
                throw new CancellationException();
            }
        } else if (!await(patienceMillis)) {
            spread(patienceMillis);
        }
        if (failure != null) {
            throw new IllegalStateException("a read of NVML failed", failure);
        }
    }

    /** Gives each waiting task a thread. */
    private synchronized void spread(long patienceMillis) {
        for (int i = waiting.size(); i > 0; i--) {
            threads.execute(drain);
        }
        await(patienceMillis);
    }

    /**
     * Waits for the tasks of the latest round, and tells whether they are done. It counts slices, so that time in which
     * the process stood still is not taken for the driver's.
     */
    synchronized boolean await(long millis) {
        try {
            for (long left = millis; !round.isEmpty() && left > 0; left -= SLICE_MILLIS) {
                wait(Math.min(left, SLICE_MILLIS));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return round.isEmpty();
    }

    /** Whether no call is in flight, so that NVML may be shut down. */
    synchronized boolean isIdle() {
        return busy == 0;
    }

    private void drain() {
        for (DriverTask task = take(); task != null; task = take()) {
            try {
                task.perform();
            } catch (RuntimeException e) {
                fail(e);
            } finally {
                finish(task);
            }
        }
    }

    private synchronized @Nullable DriverTask take() {
        return waiting.poll();
    }

    private synchronized void fail(RuntimeException e) {
        failure = e;
    }

    private synchronized void finish(DriverTask task) {
        task.release();
        busy--;
        if (round.remove(task) && round.isEmpty() && repetition == null) {
            notifyAll();
        }
    }

    @Override
    public void close() {
        threads.shutdown();
    }

    private final class Repetition implements Runnable {
        private final Round rounds;

        // Guarded by the pool.
        boolean inRound;
        long overdueAt;

        Repetition(Round rounds) {
            this.rounds = rounds;
        }

        @Override
        public void run() {
            try {
                boolean more = true;
                while (more) {
                    more = rounds.run();
                }
            } catch (CancellationException overdue) {
                // The caller of repeat has gone on without this round.
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                synchronized (TaskPool.this) {
                    if (repetition == this) {
                        repetition = null;
                        TaskPool.this.notifyAll();
                    }
                }
            }
        }
    }
}
