package dev.gpuvitals.exporter.http;

import dev.gpuvitals.exporter.cli.UsageException;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import org.xnio.ChannelListener;
import org.xnio.OptionMap;
import org.xnio.StreamConnection;
import org.xnio.XnioWorker;
import org.xnio.channels.AcceptingChannel;

/** Socket activation. Java can inherit a socket only as standard input, so the launcher moves systemd's there. */
final class InheritedSocket {
    private InheritedSocket() {}

    static AcceptingChannel<StreamConnection> adopt(
            XnioWorker worker, ChannelListener<AcceptingChannel<StreamConnection>> acceptor, OptionMap options) {
        try {
            if (!(System.inheritedChannel() instanceof ServerSocketChannel socket)
                    || !(socket.getLocalAddress() instanceof InetSocketAddress)) {
                throw new UsageException("--web-systemd-socket: no listening TCP socket was passed in;"
                        + " start gpu-vitals from a .socket unit with ListenStream=PORT");
            }
            socket.configureBlocking(false);
            AcceptingChannel<StreamConnection> server = serverOver(socket, worker, options);
            server.getAcceptSetter().set(acceptor);
            return server;
        } catch (IOException | ReflectiveOperationException e) {
            throw new UsageException("--web-systemd-socket: cannot use the socket: " + e, e);
        }
    }

    /** XNIO has no public way to serve a socket that it did not open. */
    @SuppressWarnings("unchecked")
    private static AcceptingChannel<StreamConnection> serverOver(
            ServerSocketChannel socket, XnioWorker worker, OptionMap options) throws ReflectiveOperationException {
        Constructor<?> server = Class.forName("org.xnio.nio.NioTcpServer")
                .getDeclaredConstructor(worker.getClass(), ServerSocketChannel.class, OptionMap.class, boolean.class);
        server.setAccessible(true);
        return (AcceptingChannel<StreamConnection>) server.newInstance(worker, socket, options, false);
    }
}
