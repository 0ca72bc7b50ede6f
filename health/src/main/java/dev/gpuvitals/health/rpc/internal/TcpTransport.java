package dev.gpuvitals.health.rpc.internal;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** A TCP connection, with or without TLS. A socket has no time-out for writes, so a timer closes it instead. */
public final class TcpTransport extends Transport {
    private final Socket wire;
    private Socket socket;
    private CompletableFuture<Boolean> timer = new CompletableFuture<>();
    private volatile boolean expired;

    private TcpTransport(Socket wire) {
        this.wire = wire;
        this.socket = wire;
    }

    /** Connects for HTTP/2, as a {@link Connector} does. The resolver keeps time-outs of its own. */
    public static Transport connect(URI url, @Nullable SSLContext tls, long deadline) throws IOException {
        String host = bare(url.getHost());
        int usualPort = tls == null ? 80 : 443;
        int port = url.getPort() < 0 ? usualPort : url.getPort();
        TcpTransport transport = null;
        try {
            Proxy proxy = proxyFor(url);
            transport = proxy.type() == Proxy.Type.HTTP
                    ? reach(new Socket(proxy), InetSocketAddress.createUnresolved(host, port), deadline)
                    : reachAny(InetAddress.getAllByName(host), port, deadline);
            transport.setDeadline(deadline);
            if (tls != null && !transport.secure(tls, host, port, "h2")) {
                throw new SSLException("the server does not offer HTTP/2");
            }
            return transport;
        } catch (IOException failure) {
            if (transport != null) {
                transport.close();
            }
            IOException reason = transport == null ? failure : transport.explain(failure);
            ConnectException absent = new ConnectException(url.getHost() + ":" + port + ": " + reason);
            absent.initCause(reason);
            throw absent;
        }
    }

    /** Connects with no proxy and, so far, no TLS. */
    public static TcpTransport direct(String host, int port, long deadline) throws IOException {
        TcpTransport transport = reachAny(InetAddress.getAllByName(bare(host)), port, deadline);
        transport.setDeadline(deadline);
        return transport;
    }

    /** Starts TLS with the server of this name, and says whether it has agreed to the protocol. */
    public boolean secure(SSLContext tls, String host, int port, String protocol) throws IOException {
        try {
            SSLSocket secured = (SSLSocket) tls.getSocketFactory().createSocket(wire, bare(host), port, true);
            SSLParameters parameters = secured.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            parameters.setApplicationProtocols(new String[] {protocol});
            secured.setSSLParameters(parameters);
            secured.startHandshake();
            socket = secured;
            return protocol.equals(secured.getApplicationProtocol());
        } catch (IOException failure) {
            throw explain(failure);
        }
    }

    /** Whether a direct connection that lay idle is still open, and nothing has come. If not, it must be closed. */
    public boolean isQuiet() {
        try {
            SocketChannel channel = wire.getChannel();
            channel.configureBlocking(false);
            int count = channel.read(ByteBuffer.allocate(1));
            channel.configureBlocking(true);
            return count == 0;
        } catch (IOException closed) {
            return false;
        }
    }

    /** Lets the connection lie idle. */
    public void clearDeadline() {
        timer.complete(false);
    }

    @Override
    public void setDeadline(long deadline) {
        timer.complete(false);
        timer = new CompletableFuture<Boolean>()
                .completeOnTimeout(true, deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        var unused = timer.thenAccept(late -> {
            if (late) {
                expired = true;
                closeWire();
            }
        });
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        try {
            return socket.getInputStream().read(into, offset, length);
        } catch (IOException failure) {
            throw explain(failure);
        }
    }

    @Override
    public void write(byte[] bytes) throws IOException {
        try {
            socket.getOutputStream().write(bytes);
        } catch (IOException failure) {
            throw explain(failure);
        }
    }

    /** It sends no TLS goodbye, which could block, and which HTTP/2's own framing makes needless. */
    @Override
    public void close() {
        timer.complete(false);
        closeWire();
    }

    /** As in grpc-java, {@code https.proxyHost} and its kin apply with or without TLS. */
    private static Proxy proxyFor(URI url) {
        ProxySelector proxies = ProxySelector.getDefault();
        return proxies == null
                ? Proxy.NO_PROXY
                : proxies.select(URI.create("https://" + url.getRawAuthority())).get(0);
    }

    /** Each address has its share of the time, so one that drops packets does not cost the next its turn. */
    private static TcpTransport reachAny(InetAddress[] addresses, int port, long deadline) throws IOException {
        for (int i = 0; ; i++) {
            long now = System.nanoTime();
            long share = now + (deadline - now) / (addresses.length - i);
            try {
                // A channel's socket gives way to an interrupt, and a plain one does not.
                return reach(SocketChannel.open().socket(), new InetSocketAddress(addresses[i], port), share);
            } catch (IOException failure) {
                if (i == addresses.length - 1) {
                    throw failure;
                }
            }
        }
    }

    private static TcpTransport reach(Socket wire, InetSocketAddress address, long deadline) throws IOException {
        TcpTransport transport = new TcpTransport(wire);
        transport.setDeadline(deadline);
        try {
            wire.setTcpNoDelay(true);
            // Closing does not end a wait for a proxy.
            long millis = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
            wire.connect(address, (int) Math.max(1, Math.min(millis, Integer.MAX_VALUE)));
            return transport;
        } catch (IOException | RuntimeException failure) {
            transport.close();
            // An IPv6 address on a host that has no IPv6 is an unchecked failure.
            throw transport.explain(failure instanceof IOException checked ? checked : new IOException(failure));
        }
    }

    /** A URL has an IPv6 address in brackets, and a certificate has not. */
    private static String bare(String host) {
        return host.replace("[", "").replace("]", "");
    }

    private IOException explain(IOException failure) {
        return expired ? new SocketTimeoutException("no answer before the deadline") : failure;
    }

    private void closeWire() {
        try {
            wire.close();
        } catch (IOException ignored) {
            // Linux frees the descriptor even so.
        }
    }
}
