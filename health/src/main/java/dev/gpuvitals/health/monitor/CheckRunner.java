package dev.gpuvitals.health.monitor;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.thread.internal.Runner;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs checks when they are due, one after another on one thread, with more threads only while a check is slow. No
 * check runs twice at once, so one that never returns holds one thread. One thread calls it, and gives it the time.
 */
final class CheckRunner implements AutoCloseable {
    /** How often to look while checks are running, in microseconds. */
    private static final long LOOK = 100_000;

    private static final Logger LOG = LoggerFactory.getLogger(CheckRunner.class);

    /** How long closing waits for scripts to be killed. */
    private static final Duration TIME_TO_KILL = Duration.ofMillis(500);

    private final boolean once;
    private final Runnable wake;
    private final ThreadPoolExecutor lanes;

    /** The runs that no lane has taken yet. */
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();

    private final AtomicInteger busyLanes = new AtomicInteger();

    /** Checks that were dropped while they ran. One that ignores the interrupt still holds a lane. */
    private final List<Slot> dropped = new ArrayList<>();

    private int slow;
    private volatile List<Slot> slots = List.of();

    /**
     * Starts with no checks.
     *
     * @param once whether each check runs only once
     * @param wake called when there are answers to {@link #collect}
     */
    CheckRunner(Runner threads, boolean once, Runnable wake) {
        this.once = once;
        this.wake = wake;
        // This queue picks the thread that worked last, so those that a slow check brought stay idle and end.
        lanes = new ThreadPoolExecutor(
                0, Integer.MAX_VALUE, 20, TimeUnit.SECONDS, new SynchronousQueue<>(), threads.threads("health-check"));
    }

    /** Replaces the checks. A new one is due at once, and the run of one that is dropped is interrupted. */
    void use(List<Check> checks) {
        Map<Check, Slot> known = new HashMap<>();
        slots.forEach(slot -> known.put(slot.check, slot));
        slots = checks.stream()
                .map(check -> requireNonNullElseGet(known.remove(check), () -> new Slot(check)))
                .toList();
        known.values().forEach(CheckRunner::release);
        dropped.addAll(known.values());
    }

    /** Starts the checks that are due, all with one observation. */
    void launch(long micros, Supplier<Observation> observer) {
        Observation node = null;
        for (Slot slot : slots) {
            if (!slot.launched && slot.due <= micros) {
                Observation shared = node == null ? observer.get() : node;
                node = shared;
                slot.due = once ? Long.MAX_VALUE : nextRun(slot.spec, micros);
                slot.deadline = slot.check.deadline(shared);
                slot.launched = true;
                slot.seenRunning = Long.MAX_VALUE;
                FutureTask<?> run = new FutureTask<>(() -> run(slot, shared), slot);
                slot.run = run;
                waiting.add(run);
            }
        }
        staff(1 + slow);
    }

    /** Hands over each new answer. A check that is past its deadline answers Unknown, once. */
    void collect(long micros, BiConsumer<Check, Outcome> answers) {
        dropped.removeIf(slot -> !slot.running);
        slow = dropped.size();
        for (Slot slot : slots) {
            Outcome answer = slot.launched ? slot.answer.getAndSet(null) : null;
            if (answer != null) {
                slot.launched = false;
                slot.overdue = false;
                answers.accept(slot.check, answer);
            } else if (slot.running) {
                slot.seenRunning = Math.min(slot.seenRunning, micros);
                slow += micros - slot.seenRunning >= LOOK ? 1 : 0;
                if (!slot.overdue && micros - slot.seenRunning >= TimeUnit.MICROSECONDS.convert(slot.deadline)) {
                    slot.overdue = true;
                    answers.accept(
                            slot.check,
                            new Outcome.Unknown("it did not finish in " + slot.deadline.toSeconds() + " s"));
                }
            }
        }
        staff(1 + 2 * slow);
    }

    /** Takes time in which the agent did not run off the deadlines of the checks that are running. */
    void discount(long lostMicros) {
        slots.stream()
                .filter(slot -> slot.launched && slot.seenRunning != Long.MAX_VALUE)
                .forEach(slot -> slot.seenRunning += lostMicros);
    }

    /** Brings the next run of some checks forward. */
    void hasten(Predicate<Check.Spec> which, long micros) {
        slots.stream()
                .filter(slot -> !once && which.test(slot.spec))
                .forEach(slot -> slot.due = Math.min(slot.due, micros));
    }

    /** When to call {@link #collect} and {@link #launch} next, unless woken earlier. */
    long nextLook(long micros) {
        long next = Long.MAX_VALUE;
        for (Slot slot : slots) {
            if (!slot.overdue) {
                next = Math.min(next, slot.launched ? micros + LOOK : slot.due);
            }
        }
        return next;
    }

    @Override
    public void close() {
        boolean scripts = slots.stream()
                .anyMatch(slot -> slot.running && !slot.spec.trigger().canHurry());
        waiting.clear();
        lanes.shutdownNow();
        slots.forEach(CheckRunner::release);
        try {
            var unused = scripts && lanes.awaitTermination(TIME_TO_KILL.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Cheap checks come due at multiples of their period, so that they run together and share what they read. */
    private static long nextRun(Check.Spec spec, long micros) {
        long period = Math.max(LOOK, TimeUnit.MICROSECONDS.convert(spec.period()));
        return spec.trigger().canHurry() ? (Math.floorDiv(micros, period) + 1) * period : micros + period;
    }

    private static void release(Slot slot) {
        if (slot.run != null) {
            slot.run.cancel(true);
        }
        if (slot.check instanceof AutoCloseable resource) {
            try {
                resource.close();
            } catch (Exception failure) {
                LOG.debug("The check {} did not close", slot.spec.name(), failure);
            }
        }
    }

    private void staff(int wanted) {
        for (int more = Math.min(waiting.size(), wanted - busyLanes.get()); more > 0; more--) {
            busyLanes.incrementAndGet();
            try {
                lanes.execute(this::runWaiting);
            } catch (RuntimeException | OutOfMemoryError noThread) {
                busyLanes.decrementAndGet();
                throw noThread;
            }
        }
    }

    /** A run that is launched just as this ends gets its lane from the {@link #collect} that the wake brings. */
    private void runWaiting() {
        try {
            for (Runnable run = waiting.poll(); run != null; run = waiting.poll()) {
                run.run();
                // An interrupt was meant for that check alone.
                var unused = Thread.interrupted();
            }
        } finally {
            busyLanes.decrementAndGet();
            wake.run();
        }
    }

    private void run(Slot slot, Observation node) {
        slot.running = true;
        Outcome outcome = new Outcome.Unknown("it failed inside gpu-vitals; the log has the error");
        try {
            outcome = slot.check.run(node);
        } catch (IOException unreadable) {
            outcome = new Outcome.Unknown(String.valueOf(unreadable.getMessage()));
        } catch (UncheckedIOException unreadable) {
            outcome = new Outcome.Unknown(
                    String.valueOf(requireNonNull(unreadable.getCause()).getMessage()));
        } catch (RuntimeException | LinkageError | StackOverflowError bug) {
            if (!slot.blamed.getAndSet(true) && !lanes.isShutdown()) {
                LOG.error("The check {} failed", slot.spec.name(), bug);
            }
        } finally {
            slot.running = false;
            slot.answer.set(outcome);
        }
    }

    private static final class Slot {
        final Check check;
        final Check.Spec spec;

        // Written by the thread that runs the check.
        final AtomicReference<@Nullable Outcome> answer = new AtomicReference<>();
        final AtomicBoolean blamed = new AtomicBoolean();
        volatile boolean running;

        // Owned by the caller.
        long due = Long.MIN_VALUE;
        Duration deadline = Duration.ZERO;

        @Nullable
        Future<?> run;

        long seenRunning;
        boolean launched;
        boolean overdue;

        Slot(Check check) {
            this.check = check;
            this.spec = check.spec();
        }
    }
}
