package dev.gpuvitals.health.rpc.internal;

import dev.gpuvitals.health.input.internal.BulkInput;
import java.io.IOException;

/**
 * A connection whose reads and writes wait no longer than a deadline. Past it they throw
 * {@link java.net.SocketTimeoutException}, and on an interrupt they throw and leave the thread's flag set.
 */
public abstract class Transport extends BulkInput {
    /** The deadline is a value of {@link System#nanoTime}. */
    public abstract void setDeadline(long deadline);

    public abstract void write(byte[] bytes) throws IOException;

    /** Reaches one server. */
    public interface Connector {
        /**
         * Gives a connection that has this deadline.
         *
         * @throws java.net.ConnectException if the server is not there; any other failure but a time-out is on our side
         */
        Transport connect(long deadline) throws IOException;
    }
}
