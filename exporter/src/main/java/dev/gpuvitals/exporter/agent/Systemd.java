package dev.gpuvitals.exporter.agent;

import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells systemd that the agent is ready, and that it still works. Java cannot send on a datagram Unix socket and the
 * agent loads no native code, so {@code systemd-notify} does the sending. One thread at a time calls it.
 */
final class Systemd {
    private static final Logger LOG = LoggerFactory.getLogger(Systemd.class);

    /** So that two in a row may be late. */
    private static final int PINGS_IN_A_TIMEOUT = 4;

    private final Consumer<String> notify;
    private final LongSupplier nanoTime;

    /** In nanoseconds; 0 without a watchdog. */
    private final long pingInterval;

    private long nextPing;

    Systemd(Map<String, String> env, Consumer<String> send, LongSupplier nanoTime) {
        this.notify = env.containsKey("NOTIFY_SOCKET") ? send : state -> {};
        this.nanoTime = nanoTime;
        String micros = env.getOrDefault("WATCHDOG_USEC", "");
        pingInterval = micros.matches("\\d{1,15}") ? Long.parseLong(micros) * 1000 / PINGS_IN_A_TIMEOUT : 0;
        nextPing = nanoTime.getAsLong() + pingInterval;
    }

    /** It does nothing unless systemd started this process and listens. */
    static Systemd ofThisProcess() {
        return new Systemd(System.getenv(), new Sender(), System::nanoTime);
    }

    void ready() {
        notify.accept("READY=1");
    }

    /** Call it often, for as long as all is well. */
    void stillWorking() {
        long now = nanoTime.getAsLong();
        if (pingInterval > 0 && now - nextPing >= 0) {
            nextPing = now + pingInterval;
            notify.accept("WATCHDOG=1");
        }
    }

    /** Waits for no answer, and starts no second process beside one that is stuck. */
    private static final class Sender implements Consumer<String> {
        private @Nullable Process last;
        private boolean warned;

        @Override
        public void accept(String state) {
            try {
                if (last == null || !last.isAlive()) {
                    last = new ProcessBuilder("systemd-notify", state)
                            .inheritIO()
                            .start();
                }
            } catch (IOException failure) {
                if (!warned) {
                    LOG.warn("Cannot send {} to systemd: {}", state, failure.getMessage());
                }
                warned = true;
            }
        }
    }
}
