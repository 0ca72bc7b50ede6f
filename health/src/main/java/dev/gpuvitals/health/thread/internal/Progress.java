package dev.gpuvitals.health.thread.internal;

import dev.gpuvitals.health.thread.internal.LoopHealth.State;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the rounds of one thread, and logs each change of its health. That thread reports, and one other looks. */
@SuppressWarnings("NonAtomicVolatileUpdate") // Each field has one writer.
final class Progress {
    private static final Logger LOG = LoggerFactory.getLogger(Progress.class);

    /** Looks come once a second. */
    private static final int LOOKS_TO_BE_STUCK = 60;

    /** A blocking round may never end, so one that has lasted this many looks shows that a failure is over. */
    private static final int LOOKS_TO_RECOVER = 10;

    private final String name;
    private volatile boolean blocking;

    // Written by the thread that runs the rounds.
    private volatile @Nullable Thread inRound;
    private volatile long rounds;
    private volatile long lastRoundMillis;
    private volatile long failures;
    private volatile boolean failing;
    private volatile boolean dead;

    // Written by the thread that looks.
    private volatile long roundsSeen;
    private volatile long looksInRound;
    private boolean loggedStuck;

    Progress(String name) {
        this.name = name;
    }

    void blocking() {
        blocking = true;
    }

    void begin() {
        rounds++;
        inRound = Thread.currentThread();
    }

    void succeed() {
        inRound = null;
        lastRoundMillis = System.currentTimeMillis();
        if (failing) {
            failing = false;
            LOG.info("The {} loop works again", name);
        }
    }

    void fail(Throwable failure) {
        boolean first = !failing || hasRecovered();
        failing = true;
        inRound = null;
        failures++;
        if (first) {
            try {
                LOG.error("A round of the {} loop failed", name, failure);
            } catch (OutOfMemoryError stillFull) {
                // Logging needs memory too. The failure is counted, and the loop must outlive it.
            }
        }
    }

    void die(Throwable cause) {
        inRound = null;
        dead = true;
        LOG.error("The {} loop has died", name, cause);
    }

    boolean isDead() {
        return dead;
    }

    boolean isFailing() {
        return failing;
    }

    void look() {
        long round = rounds;
        Thread thread = inRound;
        looksInRound = thread != null && round == roundsSeen ? looksInRound + 1 : 0;
        roundsSeen = round;
        boolean stuck = !blocking && looksInRound >= LOOKS_TO_BE_STUCK;
        if (thread != null && stuck && !loggedStuck) {
            Throwable where = new Throwable("its stack");
            where.setStackTrace(thread.getStackTrace());
            LOG.error("The {} loop has been stuck in one round for {} s", name, looksInRound, where);
        } else if (!stuck && loggedStuck && !dead) {
            LOG.info("The {} loop is no longer stuck", name);
        }
        loggedStuck = stuck;
    }

    LoopHealth health() {
        long last = lastRoundMillis;
        return new LoopHealth(
                name, state(), failures, last == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(last)));
    }

    private State state() {
        if (dead) {
            return State.DEAD;
        }
        if (!blocking && roundHasLasted(LOOKS_TO_BE_STUCK)) {
            return State.STUCK;
        }
        return failing && !hasRecovered() ? State.FAILING : State.RUNNING;
    }

    private boolean hasRecovered() {
        return blocking && roundHasLasted(LOOKS_TO_RECOVER);
    }

    private boolean roundHasLasted(long looks) {
        return inRound != null && rounds == roundsSeen && looksInRound >= looks;
    }
}
