package dev.gpuvitals.exporter.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** An HTTP client that sends exactly what a test says, over one connection. */
final class Wire implements AutoCloseable {
    record Answer(int status, Map<String, String> headers, ByteArrayOutputStream body) {
        String text() {
            return body.toString(UTF_8);
        }
    }

    private final Socket socket;
    private final InputStream in;

    Wire(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout(20_000);
        in = socket.getInputStream();
    }

    /** Its small receive buffer makes the server wait for a test that does not read. */
    static Wire to(int port) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(16 << 10);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        return new Wire(socket);
    }

    static Answer get(int port, String path, String... headers) throws IOException {
        try (Wire wire = to(port)) {
            return wire.ask("GET " + path, headers);
        }
    }

    Answer ask(String request, String... headers) throws IOException {
        return request(request, headers).read(!request.startsWith("HEAD"));
    }

    Wire request(String request, String... headers) throws IOException {
        List<String> lines = new ArrayList<>(List.of(headers));
        if (lines.stream().noneMatch(line -> line.startsWith("Host:"))) {
            lines.add("Host: localhost:9400");
        }
        return send(request + " HTTP/1.1\r\n" + String.join("\r\n", lines) + "\r\n\r\n");
    }

    Wire send(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
        return this;
    }

    Answer read(boolean withBody) throws IOException {
        int status = Integer.parseInt(line().split(" ", 3)[1]);
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String line = line(); !line.isEmpty(); line = line()) {
            headers.put(line.split(": ", 2)[0], line.split(": ", 2)[1]);
        }
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        body.writeBytes(in.readNBytes(withBody ? Integer.parseInt(headers.getOrDefault("Content-Length", "0")) : 0));
        return new Answer(status, headers, body);
    }

    /** Waits for the server to hang up, and gives what it sent until then. */
    String rest() throws IOException {
        try {
            return new String(in.readAllBytes(), ISO_8859_1);
        } catch (SocketException reset) {
            return "";
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c = in.read(); c != '\n'; c = in.read()) {
            if (c < 0) {
                throw new IOException("the server hung up");
            }
            line.append((char) c);
        }
        return line.toString().strip();
    }
}
