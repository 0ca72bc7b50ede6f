package dev.gpuvitals.health.thread.internal;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;

/** Owns the threads of the agent or of one command, all daemons, and reports the health of its loops. Any thread may call it. */
public final class Runner {
    private final Set<Progress> loops = new CopyOnWriteArraySet<>();

    /** A loop that has no thread until its {@link Loop#start} or first {@link Loop#wake}. */
    public Loop loop(String name, Task task) {
        return new Loop(this, name, task);
    }

    /** A loop whose first round begins at once. */
    public Loop start(String name, Task task) {
        return loop(name, task).start();
    }

    /** Runs the work at once, and then again after each pause. */
    public Loop every(Duration pause, String name, Runnable work) {
        return start(name, () -> {
            work.run();
            return pause.toNanos();
        });
    }

    /** One thread for jobs that run each second and never wait. */
    public Ticker ticker(String name) {
        return new Ticker(this, name, Duration.ofSeconds(1));
    }

    /** An executor with one thread, which starts with the first job. It is reported as a loop until it is shut down. */
    public ScheduledExecutorService scheduler(String name) {
        return new Scheduler(this, name);
    }

    /** Starts a thread for work that ends by itself, such as draining a child's pipe. Its health is not reported. */
    public Thread once(String name, Runnable work) {
        Thread thread = threads(name).newThread(work);
        thread.start();
        return thread;
    }

    /** Threads for a pool. Their health is not reported, so the pool's owner gives each job a deadline. */
    public ThreadFactory threads(String name) {
        return new DaemonThreads(name);
    }

    /**
     * Notes which loops are still in the same round, and logs one that is stuck. One thread calls it, pausing a second
     * between calls. Time is counted in these calls and not on a clock, so time in which the whole process was stopped
     * counts against no loop.
     */
    public void look() {
        loops.forEach(Progress::look);
    }

    /** The loops that have started and were not stopped, sorted by name. Of those that share a name, it gives the worst. */
    public List<LoopHealth> health() {
        Map<String, LoopHealth> byName = new TreeMap<>();
        for (Progress loop : loops) {
            LoopHealth health = loop.health();
            byName.merge(health.name(), health, (one, other) -> one.state().compareTo(other.state()) < 0 ? other : one);
        }
        return List.copyOf(byName.values());
    }

    /** Names a loop that has died. Only a restart of the process brings one back. */
    public Optional<String> death() {
        for (Progress loop : loops) {
            if (loop.isDead()) {
                return Optional.of("the " + loop.health().name() + " loop has died");
            }
        }
        return Optional.empty();
    }

    void add(Progress loop) {
        loops.add(loop);
    }

    void remove(Progress loop) {
        loops.remove(loop);
    }
}
