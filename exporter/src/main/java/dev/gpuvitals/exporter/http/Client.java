package dev.gpuvitals.exporter.http;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.xnio.IoUtils;
import org.xnio.StreamConnection;

/** One open connection. The I/O thread owns it. */
final class Client {
    private final StreamConnection socket;
    private final Optional<ClientAuth> admittedUnder;
    private long deadline;
    private boolean idle;
    private @Nullable Reply sending;

    /**
     * Takes a connection that has just been accepted.
     *
     * @param socket the TCP connection: closing the TLS layer over it would wait for the peer
     * @param admittedUnder what its TLS handshake demands; empty for plain HTTP
     */
    Client(StreamConnection socket, Optional<ClientAuth> admittedUnder, long deadline) {
        this.socket = socket;
        this.admittedUnder = admittedUnder;
        this.deadline = deadline;
    }

    Optional<ClientAuth> admittedUnder() {
        return admittedUnder;
    }

    void expireAt(long nanoTime) {
        deadline = nanoTime;
        idle = false;
    }

    /** It has had its answer, and may stay until then. */
    void idleUntil(long nanoTime) {
        deadline = nanoTime;
        idle = true;
    }

    boolean isIdle() {
        return idle;
    }

    boolean isOpen() {
        return socket.isOpen();
    }

    boolean isOverdue(long nanoTime) {
        return nanoTime - deadline >= 0;
    }

    /** The heap that its unsent reply holds. */
    int heapHeld() {
        return sending == null || sending.body().isDirect() ? 0 : sending.body().remaining();
    }

    void startSending(Reply reply) {
        sending = reply;
    }

    void stopSending() {
        Reply sent = sending;
        sending = null;
        if (sent != null) {
            sent.onDone().run();
        }
    }

    void close() {
        IoUtils.safeClose(socket);
        stopSending();
    }
}
