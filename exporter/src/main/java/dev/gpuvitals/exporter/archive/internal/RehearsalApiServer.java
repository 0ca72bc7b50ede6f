package dev.gpuvitals.exporter.archive.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gpuvitals.health.thread.internal.Runner;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.slf4j.LoggerFactory;

/** Just enough of an API server, on loopback, that an agent goes through TLS, watches its Node and writes to it. */
final class RehearsalApiServer implements AutoCloseable {
    static final String NODE = "rehearsal";

    /** The key lives for seconds in a private folder, and guards nothing. */
    private static final String PASSWORD = "rehearsal";

    private static final String OBJECT = """
            {"kind":"Node","metadata":{"name":"rehearsal","uid":"1","resourceVersion":"1",\
            "labels":{"kubernetes.io/os":"linux"}},"status":{"capacity":{"nvidia.com/gpu":"8"},\
            "allocatable":{"nvidia.com/gpu":"8"},"conditions":[{"type":"Ready","status":"True"}]}}""";

    private static final String KUBECONFIG = """
            current-context: a
            contexts: [{name: a, context: {cluster: a, user: a}}]
            clusters: [{name: a, cluster: {server: "https://127.0.0.1:%s", certificate-authority-data: "%s"}}]
            users: [{name: a, user: {token: none}}]
            """;

    private final Runner runner;
    private final ServerSocket listener;
    private final Path kubeconfig;

    /** The folder has the key that {@link #keyCommand} made. */
    RehearsalApiServer(Path folder, Runner runner) throws IOException {
        this.runner = runner;
        String certificate;
        try {
            KeyStore store = KeyStore.getInstance(folder.resolve("key.p12").toFile(), PASSWORD.toCharArray());
            certificate = "-----BEGIN CERTIFICATE-----\n"
                    + Base64.getMimeEncoder()
                            .encodeToString(store.getCertificate(NODE).getEncoded())
                    + "\n-----END CERTIFICATE-----\n";
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, PASSWORD.toCharArray());
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(keys.getKeyManagers(), null, null);
            listener = tls.getServerSocketFactory()
                    .createServerSocket(0, 0, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
        } catch (GeneralSecurityException | IllegalArgumentException failure) {
            throw new IOException("keytool made no usable key", failure);
        }
        kubeconfig = Files.writeString(
                folder.resolve("kubeconfig"),
                KUBECONFIG.formatted(
                        listener.getLocalPort(), Base64.getEncoder().encodeToString(certificate.getBytes(ISO_8859_1))));
        runner.once("api-server", this::accept);
    }

    /** Java has no API that signs a certificate. */
    static List<String> keyCommand(Path folder) {
        List<String> words = new ArrayList<>(List.of(
                System.getProperty("java.home") + "/bin/keytool",
                "-keystore",
                folder.resolve("key.p12").toString()));
        words.addAll(List.of("-genkeypair", "-keyalg", "RSA", "-keysize", "2048", "-ext", "san=ip:127.0.0.1"));
        words.addAll(List.of("-alias", NODE, "-dname", "CN=" + NODE, "-storepass", PASSWORD));
        words.addAll(List.of("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-XX:-UsePerfData"));
        return words;
    }

    Path kubeconfig() {
        return kubeconfig;
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                runner.once("api-client", () -> serve(client));
            }
        } catch (IOException closed) {
            LoggerFactory.getLogger(RehearsalApiServer.class).debug("The rehearsal is over", closed);
        }
    }

    private static void serve(Socket client) {
        try (client) {
            BufferedReader in = new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
            for (String request = in.readLine(); request != null; request = in.readLine()) {
                long length = 0;
                for (String header = in.readLine(); header != null && !header.isEmpty(); header = in.readLine()) {
                    if (header.toLowerCase(Locale.ROOT).matches("content-length: \\d{1,9}")) {
                        length = Long.parseLong(header.substring(header.indexOf(' ') + 1));
                    }
                }
                var unused = in.skip(length);
                client.getOutputStream().write(answer(request).getBytes(ISO_8859_1));
            }
        } catch (IOException gone) {
            LoggerFactory.getLogger(RehearsalApiServer.class).debug("The rehearsal's agent has gone", gone);
        }
    }

    /** A watch gets one event, and stays open. */
    private static String answer(String request) {
        String head = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n";
        if (!request.contains("watch=")) {
            return head + "Content-Length: " + OBJECT.length() + "\r\n\r\n" + OBJECT;
        }
        String event = request.contains("/nodes") ? "{\"type\":\"ADDED\",\"object\":" + OBJECT + "}\n" : "\n";
        return head + "Transfer-Encoding: chunked\r\n\r\n" + Integer.toHexString(event.length()) + "\r\n" + event
                + "\r\n";
    }
}
