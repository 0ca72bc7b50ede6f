package dev.gpuvitals.health.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real etcd and kube-apiserver on loopback, with RBAC on and no controllers or kubelets. One serves a whole JVM, so
 * each test uses nodes and namespaces of its own.
 */
public final class KubeCluster {
    private static @Nullable KubeCluster shared;

    private final Path folder = Files.createTempDirectory("gpu-vitals-kube");
    private final int port = TestServers.freePort();
    private final String adminToken = UUID.randomUUID().toString();
    private final ChildProcess etcd;
    private final ChildProcess apiServer;
    private final Path adminKubeconfig;
    private final KubernetesClient admin;

    private KubeCluster(Path etcdProgram, Path apiServerProgram) throws IOException, GeneralSecurityException {
        String store = "http://127.0.0.1:" + TestServers.freePort();
        etcd = startEtcd(etcdProgram, store);
        apiServer = startApiServer(apiServerProgram, store);
        Runtime.getRuntime().addShutdownHook(new Thread(this::destroy));
        // The key is written after the certificate.
        apiServer.awaitUntil("its certificate", () -> Files.exists(folder.resolve("apiserver.key")));
        adminKubeconfig = kubeconfig(adminToken);
        Config config = Config.fromKubeconfig(adminKubeconfig.toFile());
        config.setRequestRetryBackoffLimit(0);
        // As in the product. Over HTTP/2 all tests share one connection, and a stall of it fails them.
        config.setHttp2Disable(true);
        config.setRequestTimeout((int) ChildProcess.PATIENCE.toMillis());
        admin = new KubernetesClientBuilder().withConfig(config).build();
        apiServer.awaitUntil(
                "the API server to be ready",
                () -> "ok".equals(admin.raw("/readyz"))
                        && admin.namespaces().withName("default").get() != null);
    }

    /** Starts the cluster on first use. */
    public static synchronized KubeCluster shared() {
        if (shared == null) {
            shared = separate();
        }
        return shared;
    }

    /** Starts another cluster, for a test that acts on all Nodes. */
    public static KubeCluster separate() {
        try {
            return new KubeCluster(TestServers.require("etcd"), TestServers.require("kube-apiserver"));
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("Cannot start the test cluster", e);
        }
    }

    /** A client that may do anything. Do not close it. */
    public KubernetesClient admin() {
        return admin;
    }

    public Path adminKubeconfig() {
        return adminKubeconfig;
    }

    public String adminToken() {
        return adminToken;
    }

    public int port() {
        return port;
    }

    /** The server's certificate, followed by the authority that signed it. */
    public Path certificate() {
        return folder.resolve("apiserver.crt");
    }

    /** The key and certificate of the authority whose client certificates the server accepts. */
    public Path clientAuthority() {
        return folder.resolve("clients.pem");
    }

    public ProcessHandle apiServerProcess() {
        return apiServer.handle();
    }

    /** Writes a kubeconfig for the holder of this token. */
    public Path kubeconfig(String token) {
        return kubeconfig(port, "token: " + token);
    }

    /** Writes a kubeconfig for a loopback port that leads to this cluster, with one line of credentials. */
    public Path kubeconfig(int viaPort, String credentials) {
        try {
            return Files.writeString(Files.createTempFile(folder, "kubeconfig", ".yaml"), """
                    apiVersion: v1
                    kind: Config
                    current-context: test
                    contexts:
                    - {name: test, context: {cluster: test, user: test}}
                    clusters:
                    - {name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: "%s"}}
                    users:
                    - name: test
                      user:
                        %s
                    """.formatted(
                            viaPort, certificate(), credentials));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Creates a Ready node under a new name, and returns the name. */
    public String newNode() {
        String name = "node-" + UUID.randomUUID().toString().substring(0, 8);
        createNode(name);
        return name;
    }

    /** Creates a node whose only condition is Ready. */
    public void createNode(String name) {
        Node node = new NodeBuilder()
                .withNewMetadata()
                .withName(name)
                // As a kubelet does. The server never keeps managedFields for a Node that is created with only a name.
                .addToAnnotations("volumes.kubernetes.io/controller-managed-attach-detach", "true")
                .endMetadata()
                .withNewStatus()
                .addNewCondition()
                .withType("Ready")
                .withStatus("True")
                .withReason("KubeletReady")
                .endCondition()
                .endStatus()
                .build();
        admin.resource(node).create();
    }

    public List<NodeCondition> conditions(String node) {
        return admin.nodes().withName(node).require().getStatus().getConditions();
    }

    public Optional<NodeCondition> condition(String node, String type) {
        return conditions(node).stream()
                .filter(condition -> condition.getType().equals(type))
                .findFirst();
    }

    /**
     * Sends a strategic merge patch of a node's status, and returns the HTTP status and body. Unlike kubectl it does
     * not read first. Single quotes in the patch stand for double ones.
     */
    public String patchStatus(Path kubeconfig, String node, String patch) {
        Config config = Config.fromKubeconfig(kubeconfig.toFile());
        // Over HTTP/2 the server hangs up on a token that is no longer valid, which can outrun its answer.
        try (HttpClient client =
                new JdkHttpClientFactory().newBuilder(config).preferHttp11().build()) {
            HttpRequest request = client.newHttpRequestBuilder()
                    .uri("https://127.0.0.1:" + port + "/api/v1/nodes/" + node + "/status")
                    .patch("application/strategic-merge-patch+json", patch.replace('\'', '"'))
                    .build();
            HttpResponse<String> response =
                    client.sendAsync(request, String.class).join();
            return response.code() + " " + response.body();
        }
    }

    /** Sets a condition with a new heartbeat, as the agent with this name would. */
    public void writeCondition(String node, String type, String agent) {
        String patch = """
                {"status": {"conditions": [{"type": "%s", "status": "True", "lastHeartbeatTime": "%s"}]}}""";
        // The server records a writer only for the fields that it changes, so this is never our own heartbeat's second.
        Instant heartbeat = Instant.now().minusSeconds(3600).truncatedTo(ChronoUnit.SECONDS);
        kubectl(
                        "patch",
                        "node",
                        node,
                        "--subresource=status",
                        "--field-manager=" + agent,
                        "-p",
                        patch.formatted(type, heartbeat))
                .orFail();
    }

    /** Runs kubectl as the administrator. */
    public ChildProcess.Result kubectl(Object... arguments) {
        return tool("kubectl", arguments);
    }

    /** Runs helm as the administrator. */
    public ChildProcess.Result helm(Object... arguments) {
        return tool("helm", arguments);
    }

    private ChildProcess.Result tool(String name, Object... arguments) {
        ProcessBuilder command = ChildProcess.command(TestServers.require(name), List.of(arguments));
        command.environment().put("KUBECONFIG", adminKubeconfig.toString());
        command.environment().put("HOME", folder.toString());
        return ChildProcess.run(command);
    }

    private ChildProcess startEtcd(Path program, String store) {
        String peer = "http://127.0.0.1:" + TestServers.freePort();
        return ChildProcess.start(
                program,
                "--data-dir=" + folder.resolve("etcd"),
                "--listen-client-urls=" + store,
                "--advertise-client-urls=" + store,
                "--listen-peer-urls=" + peer,
                "--initial-advertise-peer-urls=" + peer,
                "--initial-cluster=default=" + peer,
                "--unsafe-no-fsync");
    }

    private ChildProcess startApiServer(Path program, String store) throws IOException, GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        String encoded = Base64.getMimeEncoder(64, "\n".getBytes(US_ASCII))
                .encodeToString(generator.generateKeyPair().getPrivate().getEncoded());
        Path key = Files.writeString(
                folder.resolve("accounts.key"),
                "-----BEGIN PRIVATE KEY-----\n" + encoded + "\n-----END PRIVATE KEY-----\n");
        Path tokens = Files.writeString(folder.resolve("tokens.csv"), adminToken + ",admin,1,system:masters\n");
        String authority = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=gpu-vitals-clients"
                + " -keyout clients.pem -out clients.pem";
        ChildProcess.run(ChildProcess.command(TestServers.require("openssl"), List.of(authority.split(" ")))
                        .directory(folder.toFile()))
                .orFail();
        return ChildProcess.start(
                program,
                "--client-ca-file=" + clientAuthority(),
                "--etcd-servers=" + store,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--secure-port=" + port,
                "--cert-dir=" + folder,
                "--token-auth-file=" + tokens,
                "--authorization-mode=RBAC",
                "--allow-privileged",
                "--service-account-key-file=" + key,
                "--service-account-signing-key-file=" + key,
                "--service-account-issuer=https://127.0.0.1",
                "--service-cluster-ip-range=10.96.0.0/16");
    }

    /** The JVM's end does this too. */
    public synchronized void destroy() {
        if (!Files.exists(folder)) {
            return;
        }
        apiServer.kill();
        etcd.kill();
        try (Stream<Path> files = Files.walk(folder)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
