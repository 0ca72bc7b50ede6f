package dev.gpuvitals.health.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchIOException;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.gpuvitals.health.pem.internal.Pem;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.KubeCluster;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each way to log in, against a real API server. Its refusal of a user with no rights says whom it took us for. */
class CredentialsTest {
    private static final String ROBOT = "system:serviceaccount:default:credentials-test";
    private static final String TRUSTING = "certificate-authority: server.crt";

    @TempDir
    static Path folder;

    private final KubeCluster cluster = KubeCluster.shared();
    private final List<String> seen = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer other = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    CredentialsTest() throws IOException {
        other.start();
    }

    @BeforeAll
    static void issue() throws IOException {
        KubeCluster cluster = KubeCluster.shared();
        cluster.kubectl("create", "serviceaccount", "credentials-test").orFail();
        write(
                "token",
                cluster.kubectl("create", "token", "credentials-test").orFail().strip());
        Files.copy(cluster.certificate(), folder.resolve("server.crt"));
        String issue = "req -x509 -nodes -days 2 -addext basicConstraints=CA:FALSE -CA %1$s -CAkey %1$s"
                .formatted(cluster.clientAuthority());
        openssl(issue + " -newkey rsa:2048 -subj /CN=ana -keyout ana.key -out ana.crt");
        openssl(issue + " -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=bo -keyout bo.key -out bo.crt");
        openssl("pkey -traditional -in ana.key -out ana-pkcs1.key");
        openssl("pkey -traditional -in bo.key -out bo-sec1.key");
        openssl("x509 -in ana.crt -outform der -out ana.der");
        write("empty.crt", "\n");
        write("kubelet.pem", read("bo.crt") + read("bo-sec1.key"));
        write("saved.crt", ("# The cluster\n" + read("server.crt") + "# End\n").replace("\n", "\r\n"));
        write(
                "certificate.json",
                credential("clientCertificateData", read("ana.crt"), "clientKeyData", read("ana.key")));
        write("token.json", credential("token", read("token")));
        write("token.yaml", "apiVersion: v1\nkind: ExecCredential\nstatus:\n  token: " + read("token"));
    }

    @AfterEach
    void stop() {
        other.stop(0);
        threads.shutdownNow();
    }

    /** {@code <x>} is the text of file x, and {@code [[x]]} the same in base64. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ROBOT | token: <token>
            ROBOT | tokenFile: token, token: stale
            ana   | client-certificate: ana.crt, client-key: ana.key
            ana   | client-certificate: ana.crt, client-key: ana-pkcs1.key
            bo    | client-certificate: bo.crt, client-key: bo-sec1.key
            bo    | client-certificate: bo.crt, client-key: bo.key
            bo    | client-certificate: kubelet.pem, client-key: kubelet.pem
            ana   | client-certificate-data: [[ana.crt]], client-key-data: [[ana-pkcs1.key]]
            bo    | client-certificate-data: [[bo.crt]], client-key-data: [[bo-sec1.key]]
            ana   | client-certificate-data: [[ana.der]], client-key: ana.key
            ana   | client-certificate-data: "<ana.crt>", client-key-data: "<ana.key>"
            ana   | client-certificate: bo.crt, client-certificate-data: [[ana.crt]], client-key: ana.key
            ROBOT | exec: {apiVersion: v1, command: cat, args: [FOLDER/token.json]}, token: stale
            ROBOT | exec: {apiVersion: v1, command: cat, args: [FOLDER/token.yaml]}
            ana   | exec: {apiVersion: v1, command: cat, args: [FOLDER/certificate.json]}
            ROBOT | exec: {apiVersion: v1, command: cat, args: [$AT/token.json], env: [{name: AT, value: FOLDER}]}
            ROBOT | exec: {apiVersion: v1, command: sh, args: [-c, 'cat "FOLDER/token.json"']}
            ROBOT | exec: {apiVersion: v1, command: 'false'}, token: <token>
            ROBOT | auth-provider: {name: gcp, config: {access-token: <token>}}
            ROBOT | auth-provider: {name: oidc, config: {id-token: <token>}}
            ROBOT | auth-provider: {name: oidc, config: {id-token: <token>, refresh-token: unused}}
            ROBOT | auth-provider: {name: azure, config: {access-token: stale}}, token: <token>
            system:anonymous | client-certificate: ana.crt
            """)
    void theServerKnowsTheUser(String name, String user) throws IOException {
        assertThat(askAs(https(TRUSTING), user)).contains("User \"" + name.replace("ROBOT", ROBOT) + "\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ROBOT      | certificate-authority: saved.crt
            ROBOT      | certificate-authority-data: [[server.crt]]
            ROBOT      | certificate-authority: bo.crt, certificate-authority-data: [[server.crt]]
            ROBOT      | insecure-skip-tls-verify: true
            ROBOT      | insecure-skip-tls-verify: yes, certificate-authority: bo.crt
            TLS failed | insecure-skip-tls-verify: false
            TLS failed | certificate-authority: bo.crt
            TLS failed | certificate-authority: empty.crt
            """)
    void onlyATrustedServerGetsTheToken(String outcome, String settings) throws IOException {
        assertThat(askAs(https(settings), "token: <token>")).contains(outcome.replace("ROBOT", ROBOT));
    }

    @Test
    void theCertificateMustNameTheServerThatIsReachedThroughATunnel() throws IOException {
        try (ServerSocket proxy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var unused = threads.submit(() -> tunnel(proxy));
            String via = ", proxy-url: 'https://127.0.0.1:" + proxy.getLocalPort() + "'";

            assertThat(askAs(https(TRUSTING + via), "token: <token>")).contains(ROBOT);
            assertThat(askAs("server: 'https://127.0.0.2:1', " + TRUSTING + via, "token: <token>"))
                    .contains("TLS failed");
            assertThat(askAs("server: 'https://127.0.0.2:1', insecure-skip-tls-verify: true" + via, "token: <token>"))
                    .contains(ROBOT);
            assertThat(seen.get(0)).startsWith("CONNECT 127.0.0.1:" + cluster.port() + " ");
            assertThat(seen).hasSize(3).noneMatch(head -> head.contains("Bearer"));
        }
    }

    @Test
    void aPlainProxyGetsItsLoginAndThePasswordAsItWasWritten() throws IOException {
        other.createContext("/", exchange -> {
            seen.add(exchange.getRequestURI().toString());
            seen.add(exchange.getRequestHeaders().getFirst("Proxy-Authorization"));
            seen.add(exchange.getRequestHeaders().getFirst("Authorization"));
            answer(exchange, 403, "{}");
        });

        askAs(
                "server: 'http://127.0.0.1:1/rancher/', proxy-url: '"
                        + otherUrl().replace("//", "//me:pw@") + "'",
                "username: ana, password: 0123, token: unused");

        assertThat(seen)
                .containsExactly(
                        "http://127.0.0.1:1/rancher/api/v1/namespaces/default/configmaps/x",
                        "Basic " + base64("me:pw"),
                        "Basic " + base64("ana:0123"));
    }

    @Test
    void aRedirectIsFollowed() throws IOException {
        other.createContext("/old", exchange -> {
            exchange.getResponseHeaders().set("Location", "/new");
            answer(exchange, 307, "moved");
        });
        other.createContext(
                "/new",
                exchange -> answer(
                        exchange,
                        403,
                        "{\"message\": \"%s\"}"
                                .formatted(exchange.getRequestHeaders().getFirst("Authorization"))));

        assertThat(askAs("server: '" + otherUrl() + "/old'", "token: mine")).endsWith("Bearer mine");
    }

    @Test
    void anExpiredOidcTokenIsRenewedOnce() throws IOException {
        other.createContext(
                "/.well-known/openid-configuration",
                exchange -> answer(exchange, 200, "{\"token_endpoint\": \"" + otherUrl() + "/token\"}"));
        other.createContext("/token", exchange -> {
            seen.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            answer(exchange, 200, "{\"id_token\": \"" + read("token") + "\", \"refresh_token\": \"next\"}");
        });
        String user =
                "auth-provider: {name: oidc, config: {id-token: e30.%s.x, refresh-token: a+b, client-id: gv, idp-issuer-url: '%s'}}"
                        .formatted(base64("{\"exp\":1}"), otherUrl());

        try (KubeConnection connection = connect(https(TRUSTING), user)) {
            assertThat(ask(connection)).contains(ROBOT);
            assertThat(ask(connection)).contains(ROBOT);
        }

        assertThat(seen).singleElement().asString().contains("refresh_token=a%2Bb", "client_id=gv");
    }

    @Test
    void aRefusedPluginTokenIsReplaced() throws IOException {
        write("refused.json", credential("token", "stale"));
        try (KubeConnection connection = connect(https(TRUSTING), plugin("refused.json"))) {
            write("refused.json", read("token.json"));

            assertThat(ask(connection)).contains("401");
            assertThat(ask(connection)).contains(ROBOT);
        }
    }

    @Test
    void aPluginTokenIsReplacedBeforeItIsRefused() throws IOException {
        write("expired.json", credential("token", "stale", "expirationTimestamp", "2020-01-01T01:00:00+01:00"));
        try (KubeConnection connection = connect(https(TRUSTING), plugin("expired.json"))) {
            write("expired.json", read("token.json"));

            assertThat(ask(connection)).contains(ROBOT);
        }
    }

    @Test
    void aPluginThatFailsAtTheStartIsNamedAndTriedAgain() throws IOException {
        assertThat(askAs(https(TRUSTING), plugin("late.json"))).endsWith("the credential plugin cat failed");
        try (KubeConnection connection = connect(https(TRUSTING), plugin("late.json"))) {
            write("late.json", read("token.json"));

            assertThat(ask(connection)).contains(ROBOT);
        }
    }

    @Test
    void aRotatedCertificateAndARotatedAuthorityArePickedUp() throws IOException {
        openssl(
                "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=gpu-vitals-clients -keyout old.key -out old.crt");
        openssl("pkey -traditional -in old.key -out old-sec1.key");
        write("current.pem", read("old.crt") + read("old-sec1.key"));
        write("current-ca.crt", read("old.crt"));
        try (KubeConnection client =
                        connect(https(TRUSTING), "client-certificate: current.pem, client-key: current.pem");
                KubeConnection trusting = connect(https("certificate-authority: current-ca.crt"), "token: <token>")) {
            write("current.pem", read("kubelet.pem"));
            write("current-ca.crt", read("server.crt"));

            assertThat(ask(client)).contains("401");
            assertThat(ask(client)).contains("User \"bo\"");
            assertThat(ask(trusting)).contains("TLS failed");
            assertThat(ask(trusting)).contains(ROBOT);
        }
    }

    @Test
    void javasOwnAuthoritiesCountBesideTheKubeconfigs() throws Exception {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setCertificateEntry("ca", Pem.certificates(read("server.crt")).get(1));
        try (OutputStream out = Files.newOutputStream(folder.resolve("cacerts"))) {
            store.store(out, new char[0]);
        }
        System.setProperty("javax.net.ssl.trustStore", folder.resolve("cacerts").toString());
        try {
            assertThat(askAs(https("certificate-authority: bo.crt"), "token: <token>"))
                    .contains(ROBOT);
            assertThat(askAs(https("certificate-authority: empty.crt"), "token: <token>"))
                    .contains(ROBOT);
        } finally {
            System.clearProperty("javax.net.ssl.trustStore");
        }
    }

    @Test
    void aTokenThatWouldStartAnotherHeaderIsNeitherSentNorQuoted() throws IOException {
        assertThat(askAs(https(TRUSTING), "token: \"hunter2\\r\\nImpersonate-User: admin\""))
                .endsWith("the credentials do not fit in a header");
    }

    private String https(String settings) {
        return "server: 'https://127.0.0.1:" + cluster.port() + "', " + settings;
    }

    private String otherUrl() {
        return "http://127.0.0.1:" + other.getAddress().getPort();
    }

    private static String plugin(String printed) {
        return "exec: {apiVersion: v1, command: cat, args: [FOLDER/" + printed + "]}";
    }

    private static String askAs(String server, String user) throws IOException {
        try (KubeConnection connection = connect(server, user)) {
            return ask(connection);
        }
    }

    private static String ask(KubeConnection connection) {
        return catchIOException(() -> connection.configMapValue("default", "x", "y"))
                .getMessage();
    }

    private static KubeConnection connect(String server, String user) throws IOException {
        String text = """
                current-context: here
                contexts: [{name: here, context: {cluster: c, user: u}}]
                clusters: [{name: c, cluster: {%s}}]
                users: [{name: u, user: {%s}}]
                """.formatted(server, user);
        Matcher file = Pattern.compile("<(.+?)>|\\[\\[(.+?)]]").matcher(text);
        while (file.find()) {
            String content = file.group(1) != null
                    ? read(file.group(1)).replace("\n", "\\n")
                    : Base64.getEncoder().encodeToString(Files.readAllBytes(folder.resolve(file.group(2))));
            text = text.replace(file.group(), content);
        }
        Path kubeconfig = Files.createTempFile(folder, "kubeconfig", ".yaml");
        Files.writeString(kubeconfig, text.replace("FOLDER", folder.toString()));
        return KubeAccess.find(Optional.of(kubeconfig), Map.of()).orElseThrow();
    }

    /** Leads every CONNECT to the cluster, whatever it asks for. */
    private Void tunnel(ServerSocket proxy) throws IOException {
        while (true) {
            Socket client = proxy.accept();
            InputStream in = client.getInputStream();
            StringBuilder head = new StringBuilder();
            while (head.indexOf("\r\n\r\n") < 0) {
                head.append((char) in.readNBytes(1)[0]);
            }
            seen.add(head.toString());
            Socket server = new Socket(InetAddress.getLoopbackAddress(), cluster.port());
            client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
            var unused = threads.submit(() -> copy(client, server));
            unused = threads.submit(() -> copy(server, client));
        }
    }

    private static long copy(Socket from, Socket to) throws IOException {
        try (to) {
            return from.getInputStream().transferTo(to.getOutputStream());
        }
    }

    private static void answer(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, body.length());
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }

    private static String credential(String... status) {
        ObjectNode credential = Json.object().put("apiVersion", "v1").put("kind", "ExecCredential");
        for (int i = 0; i < status.length; i += 2) {
            credential.withObject("/status").put(status[i], status[i + 1]);
        }
        return credential.toPrettyString();
    }

    private static void openssl(String arguments) {
        ChildProcess.run(ChildProcess.command(TestServers.require("openssl"), List.of(arguments.split(" ")))
                        .directory(folder.toFile()))
                .orFail();
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    private static String read(String name) throws IOException {
        return Files.readString(folder.resolve(name));
    }

    private static void write(String name, String text) throws IOException {
        Files.writeString(folder.resolve(name), text);
    }
}
