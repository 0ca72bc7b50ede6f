package dev.gpuvitals.health.rpc.internal;

import dev.gpuvitals.health.host.ShortPath;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A connection to a unix socket. It needs no thread, and one thread at a time uses it. */
public final class UnixTransport extends Transport {
    /** The JDK copies through a direct buffer as large as the read or write, and keeps it for the thread's life. */
    private static final int MAX_TRANSFER_BYTES = 16 << 10;

    private final SocketChannel channel;
    private final Selector selector;
    private long deadline;
    private boolean expired;

    private UnixTransport(SocketChannel channel, Selector selector, long deadline) {
        this.channel = channel;
        this.selector = selector;
        this.deadline = deadline;
    }

    /**
     * Connects as a {@link Connector} does.
     *
     * @param socket as {@code HostRoot.resolve} gives it; it is not canonicalised, so {@code /proc/1/root} works
     * @throws BindException if permission is denied, which is how the JDK reports that in any locale
     */
    public static Transport connect(Path socket, long deadline) throws IOException {
        SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
        AutoCloseable opened = channel;
        try (ShortPath address = ShortPath.to(socket)) {
            UnixTransport transport = new UnixTransport(channel, Selector.open(), deadline);
            opened = transport;
            transport.reach(address.path());
            return transport;
        } catch (IOException | RuntimeException failure) {
            try {
                opened.close();
            } catch (Exception also) {
                failure.addSuppressed(also);
            }
            throw failure;
        }
    }

    @Override
    public void setDeadline(long deadline) {
        this.deadline = deadline;
        expired = false;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.wrap(into, offset, Math.min(length, MAX_TRANSFER_BYTES));
        int count = 0;
        while (count == 0 && length > 0) {
            await(SelectionKey.OP_READ);
            count = channel.read(buffer);
        }
        return count;
    }

    @Override
    public void write(byte[] bytes) throws IOException {
        for (int sent = 0; sent < bytes.length; ) {
            int count = channel.write(ByteBuffer.wrap(bytes, sent, Math.min(bytes.length - sent, MAX_TRANSFER_BYTES)));
            if (count == 0) {
                await(SelectionKey.OP_WRITE);
            }
            sent += count;
        }
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            selector.close();
        }
    }

    /** A blocking connect would wait for ever on a frozen server whose backlog is full; this one fails at once. */
    private void reach(Path address) throws IOException {
        channel.configureBlocking(false).register(selector, 0);
        try {
            channel.connect(UnixDomainSocketAddress.of(address));
            while (!channel.finishConnect()) {
                await(SelectionKey.OP_CONNECT);
            }
        } catch (BindException | ConnectException precise) {
            throw precise;
        } catch (SocketException absent) {
            throw new ConnectException(absent.getMessage());
        }
    }

    /** It allows one more try after the deadline, so a reply that came while this process stood still is taken. */
    private void await(int operation) throws IOException {
        if (expired) {
            throw new SocketTimeoutException("the deadline has passed");
        }
        long nanos = deadline - System.nanoTime();
        expired = nanos <= 0;
        if (!expired) {
            channel.keyFor(selector).interestOps(operation);
            selector.select(ready -> {}, TimeUnit.NANOSECONDS.toMillis(nanos) + 1);
        }
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("interrupted");
        }
    }
}
