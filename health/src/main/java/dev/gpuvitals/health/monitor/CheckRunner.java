package dev.gpuvitals.health.monitor;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs checks when they are due, one after another on one thread, which gets company only while a check is slow. No
 * check runs twice at once, so one that never returns holds one thread. One thread calls it, and gives it the time.
 */
final class CheckRunner implements AutoCloseable {
    /** How often to look while checks are running, in microseconds. */
    private static final long LOOK = 100_000;

    private static final Logger LOG = LoggerFactory.getLogger(CheckRunner.class);

    private final List<Slot> slots;

    private final Runnable wake;
    private final ThreadPoolExecutor lanes;

    /**
     * Makes every check due.
     *
     * @param wake called when there are answers to {@link #collect}
     */
    CheckRunner(List<Check> checks, Function<Check.Spec, Duration> deadlines, Runnable wake) {
        this.slots = checks.stream()
                .map(check -> new Slot(check, deadlines.apply(check.spec())))
                .toList();
        this.wake = wake;
        lanes = new ThreadPoolExecutor(
                1, 2 * checks.size() + 1, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), task -> {
                    Thread thread = new Thread(task, "health-check");
                    thread.setDaemon(true);
                    return thread;
                });
    }

    /** Starts the checks that are due, all with one observation. */
    void launch(long micros, Supplier<Observation> observer) {
        Observation node = null;
        for (Slot slot : slots) {
            if (!slot.launched && slot.due <= micros) {
                node = node == null ? observer.get() : node;
                // Multiples of the period, so that checks come due together and share what they read.
                long period = Math.max(LOOK, TimeUnit.MICROSECONDS.convert(slot.spec.period()));
                slot.due = (Math.floorDiv(micros, period) + 1) * period;
                slot.launched = true;
                slot.seenRunning = Long.MAX_VALUE;
                Observation shared = node;
                lanes.execute(() -> run(slot, shared));
            }
        }
    }

    /** Hands over each new answer. A check that is past its deadline answers Unknown, once. */
    void collect(long micros, BiConsumer<Check.Spec, Outcome> answers) {
        int slow = 0;
        for (Slot slot : slots) {
            Outcome answer = slot.answer.getAndSet(null);
            if (answer != null) {
                slot.launched = false;
                slot.overdue = false;
                answers.accept(slot.spec, answer);
            } else if (slot.running) {
                slot.seenRunning = Math.min(slot.seenRunning, micros);
                slow += micros - slot.seenRunning >= LOOK ? 1 : 0;
                if (!slot.overdue && micros - slot.seenRunning >= TimeUnit.MICROSECONDS.convert(slot.deadline)) {
                    slot.overdue = true;
                    answers.accept(
                            slot.spec, new Outcome.Unknown("it did not finish in " + slot.deadline.toSeconds() + " s"));
                }
            }
        }
        int wanted = lanes.getQueue().isEmpty() ? 1 + slow : 1 + 2 * slow;
        if (wanted != lanes.getCorePoolSize()) {
            lanes.setCorePoolSize(wanted);
        }
    }

    /** Takes time in which the agent did not run off the deadlines of the checks that are running. */
    void discount(long lostMicros) {
        slots.stream()
                .filter(slot -> slot.launched && slot.seenRunning != Long.MAX_VALUE)
                .forEach(slot -> slot.seenRunning += lostMicros);
    }

    /** Brings the next run of some checks forward. */
    void hasten(Predicate<Check.Spec> which, long micros) {
        slots.stream().filter(slot -> which.test(slot.spec)).forEach(slot -> slot.due = Math.min(slot.due, micros));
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
        lanes.shutdownNow();
        for (Slot slot : slots) {
            if (slot.check instanceof AutoCloseable resource) {
                try {
                    resource.close();
                } catch (Exception failure) {
                    LOG.debug("The check {} did not close", slot.spec.name(), failure);
                }
            }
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
            if (lanes.getQueue().isEmpty()) {
                wake.run();
            }
        }
    }

    private static final class Slot {
        final Check check;
        final Check.Spec spec;
        final Duration deadline;

        // Written by the thread that runs the check.
        final AtomicReference<@Nullable Outcome> answer = new AtomicReference<>();
        final AtomicBoolean blamed = new AtomicBoolean();
        volatile boolean running;

        // Owned by the caller.
        long due = Long.MIN_VALUE;
        long seenRunning;
        boolean launched;
        boolean overdue;

        Slot(Check check, Duration deadline) {
            this.deadline = deadline;
            this.check = check;
            this.spec = check.spec();
        }
    }
}
