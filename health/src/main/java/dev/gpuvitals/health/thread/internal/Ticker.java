package dev.gpuvitals.health.thread.internal;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Runs short jobs once a second on one thread, since waking a thread costs more than such a job. None may wait for a
 * file or a lock that is held for long. Each is reported as a loop, and fails or dies alone. Any thread may call it.
 */
public final class Ticker implements AutoCloseable {
    private final Runner runner;
    private final List<Job> jobs = new CopyOnWriteArrayList<>();
    private final Loop loop;

    Ticker(Runner runner, String name, Duration pause) {
        this.runner = runner;
        loop = runner.loop(name, () -> {
            tick();
            return pause.toNanos();
        });
    }

    /** The thread starts with the first job. */
    public void add(String name, Runnable work) {
        Job job = new Job(new Progress(name), work);
        runner.add(job.progress());
        jobs.add(job);
        loop.start();
    }

    @Override
    public void close() {
        loop.close();
        jobs.forEach(job -> runner.remove(job.progress()));
    }

    private void tick() {
        for (Job job : jobs) {
            if (job.progress().isDead()) {
                continue;
            }
            job.progress().begin();
            try {
                job.work().run();
                job.progress().succeed();
            } catch (RuntimeException | OutOfMemoryError | StackOverflowError failure) {
                job.progress().fail(failure);
            } catch (Error end) {
                job.progress().die(end);
            }
        }
    }

    private record Job(Progress progress, Runnable work) {}
}
