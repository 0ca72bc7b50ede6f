package dev.gpuvitals.exporter.http;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.xnio.StreamConnection;
import org.xnio.XnioExecutor;

/**
 * The open connections, and their deadlines. Undertow's own time-outs restart with each byte, so a client that trickles
 * would never meet them, and its connection limit would let idle clients lock Prometheus out. The I/O thread owns this.
 */
final class Clients {
    static final int MAX_CONNECTIONS = 1024;

    /** Longer than any usual scrape interval, so that Prometheus keeps its connection. */
    private static final Duration KEEP_ALIVE = Duration.ofMinutes(5);

    private static final int MAX_HEAP_HELD = 16 << 20;

    private final WebSettings settings;

    /** By the connection that Undertow sees, the one whose last request is oldest first. */
    private final Map<StreamConnection, Client> open = new LinkedHashMap<>(16, 0.75f, true);

    private XnioExecutor.@Nullable Key nextSweep;
    private boolean sweepIsSoon;

    Clients(WebSettings settings) {
        this.settings = settings;
    }

    void admit(StreamConnection socket, StreamConnection connection, Optional<ClientAuth> auth) {
        if (open.size() >= MAX_CONNECTIONS) {
            sweep();
        }
        if (open.size() >= MAX_CONNECTIONS) {
            Iterator<Client> oldestFirst = open.values().iterator();
            Client quietest = oldestFirst.next();
            oldestFirst.remove();
            quietest.close();
        }
        open.put(connection, new Client(socket, auth, after(settings.readTimeout())));
        scheduleSweep(socket.getIoThread(), true);
    }

    /** Call it when the handling of a request returns. A client that has not had its whole answer by then is watched. */
    void handled(Client client, XnioExecutor thread) {
        if (!client.isIdle()) {
            scheduleSweep(thread, true);
        }
    }

    /** The client whose request has just arrived; null if it has been dropped meanwhile. */
    @Nullable
    Client requestFrom(StreamConnection connection) {
        Client client = open.get(connection);
        if (client != null) {
            client.expireAt(after(settings.writeTimeout()));
        }
        return client;
    }

    /** How long a client may take over a reply, or over each piece of a streamed one. */
    Duration writeTimeout() {
        return settings.writeTimeout();
    }

    /** Gives a client that is reading a streamed reply its time again. */
    void progressed(Client client) {
        client.expireAt(after(settings.writeTimeout()));
    }

    void answered(Client client) {
        client.idleUntil(after(KEEP_ALIVE));
        client.stopSending();
    }

    /** Whether slow readers leave room for one more reply of this size on the heap. */
    boolean hasRoomFor(int bytes) {
        long held = 0;
        for (Client client : open.values()) {
            held += client.heapHeld();
        }
        return held == 0 || held + bytes <= MAX_HEAP_HELD;
    }

    void closeAll() {
        new ArrayList<>(open.values()).forEach(Client::close);
        open.clear();
    }

    /** Tells whether any client that stays is in the midst of a request. */
    private boolean sweep() {
        boolean busy = false;
        long now = System.nanoTime();
        for (Iterator<Client> all = open.values().iterator(); all.hasNext(); ) {
            Client client = all.next();
            if (!client.isOpen() || client.isOverdue(now)) {
                all.remove();
                client.close();
            } else {
                busy |= !client.isIdle();
            }
        }
        return busy;
    }

    /** Each second while a short deadline runs, and seldom while clients only keep their connections. */
    private void scheduleSweep(XnioExecutor thread, boolean soon) {
        if (nextSweep != null) {
            if (sweepIsSoon || !soon) {
                return;
            }
            nextSweep.remove();
        }
        Runnable sweep = () -> {
            nextSweep = null;
            boolean busy = sweep();
            if (!open.isEmpty()) {
                scheduleSweep(thread, busy);
            }
        };
        sweepIsSoon = soon;
        nextSweep = thread.executeAfter(sweep, soon ? 1 : 60, TimeUnit.SECONDS);
    }

    private static long after(Duration time) {
        return System.nanoTime() + time.toNanos();
    }
}
