package dev.gpuvitals.health.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Finding an account contacts nothing, so no server listens at these addresses. */
class KubeAccessTest {
    private static final String GOOD = """
            apiVersion: v1
            kind: Config
            current-context: here
            contexts:
            - {name: here, context: {cluster: c, user: u}}
            clusters:
            - {name: c, cluster: {server: "https://127.0.0.1:1/"}}
            users:
            - {name: u, user: {token: hunter2}}
            """;

    @TempDir
    Path folder;

    @Test
    void anAmbientKubeconfigIsNeverUsed() throws IOException {
        Path ambient =
                Files.writeString(Files.createDirectory(folder.resolve(".kube")).resolve("config"), GOOD);
        Map<String, String> env = Map.of("KUBECONFIG", ambient.toString(), "HOME", folder.toString());

        assertThat(KubeAccess.find(Optional.empty(), env, folder)).isEmpty();
    }

    @Test
    void aPodWithoutATokenHasNoAccount() throws IOException {
        assertThat(KubeAccess.find(Optional.empty(), Map.of("KUBERNETES_SERVICE_HOST", "127.0.0.1"), folder))
                .isEmpty();
    }

    @Test
    void aPodWithAnEmptyAuthorityHasAnAccount() throws IOException {
        Files.writeString(folder.resolve("token"), "hunter2");
        Files.writeString(folder.resolve("ca.crt"), "");

        try (KubeConnection connection = KubeAccess.find(
                        Optional.empty(), Map.of("KUBERNETES_SERVICE_HOST", "::1"), folder)
                .orElseThrow()) {
            assertThat(connection.address()).isEqualTo("https://[::1]:443");
        }
    }

    @Test
    @Timeout(60)
    void aServicesPluginThatHangsIsEndedWithItsChildren() throws IOException {
        JsonNode plugin = KubeconfigFile.yaml("{command: sh, args: [-c, 'sleep 90; true']}");
        KubeContext.Proof none = new KubeContext.Proof(() -> "", "", "", Instant.MAX);

        assertThatIOException()
                .isThrownBy(() -> CredentialPlugin.run(
                        plugin, Json.object(), "", KubeContext.Caller.SERVICE, none, Duration.ofSeconds(1)))
                .withMessage("the credential plugin sh did not finish in time");
    }

    @Test
    void aKubeconfigSavedOnWindowsLoads() throws IOException {
        Path file = Files.writeString(folder.resolve("config"), "\ufeff" + GOOD.replace("\n", "\r\n"));

        assertThat(addressIn(file)).isEqualTo("https://127.0.0.1:1");
    }

    @Test
    void aPluginBesideTheFileGivesTheTokenAndExtensionsAreIgnored() throws IOException {
        Path plugin = Files.writeString(folder.resolve("login"), """
                #!/bin/sh
                echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "fresh"}}'
                """);
        assertThat(plugin.toFile().setExecutable(true)).isTrue();
        Path file = Files.writeString(
                folder.resolve("config"),
                GOOD.replace("token: hunter2", "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./login}")
                        .replace("{server", "{extensions: [{name: x, extension: {kind: Other}}], unknown: 1, server"));

        assertThat(new Account.Kubeconfig(file).load().authorization()).contains("Bearer fresh");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            current-context: here | current-context: gone     | current-context names none of its contexts
            cluster: c,           | cluster: gone,            | the current context has no cluster with a server
            user: u}              | user: gone}               | the current context names a user that is not listed
            https://              | ftp://                    | the server is not an address like https://host:6443
            https://              | https://me:hunter2@       | the server is not an address like https://host:6443
            hunter2}}             | hunter2 ]                 | bad YAML near line 9
            token: hunter2        | tokenFile: /no/such/token | cannot read /no/such/token
            {server               | {certificate-authority: /no/such/ca, server | cannot read /no/such/ca
            token: hunter2        | client-certificate-data: hunter2, client-key-data: hunter2 | its client certificate cannot be used: holds no PEM certificate
            """)
    void aBadKubeconfigGivesOneLineWithNoSecret(String good, String bad, String problem) throws IOException {
        Path file = Files.writeString(folder.resolve("config"), GOOD.replace(good, bad));

        assertThatIOException().isThrownBy(() -> addressIn(file)).withMessage("kubeconfig " + file + ": " + problem);
    }

    @Test
    void whatIsNoKubeconfigAtAllIsRefused() throws IOException {
        Map<Path, String> problems = Map.of(
                folder.resolve("missing"),
                "no such file",
                folder,
                "not a readable file",
                Files.writeString(folder.resolve("empty"), ""),
                "not a kubeconfig",
                Files.writeString(folder.resolve("deep"), "[".repeat(100_000)),
                "not a kubeconfig",
                Files.writeString(folder.resolve("huge"), GOOD + "#".repeat(1 << 20)),
                "larger than 1 MiB");

        problems.forEach((file, problem) ->
                assertThatIOException().isThrownBy(() -> addressIn(file)).withMessageEndingWith(problem));
    }

    @Property(tries = 100, seed = "3")
    void aDamagedKubeconfigLoadsOrGivesOneLine(
            @ForAll @IntRange(max = 180) int at,
            @ForAll @IntRange(max = 20) int cut,
            @ForAll @StringLength(max = 3) String insert)
            throws IOException {
        Path file = Files.createTempFile("kubeconfig", ".yaml");
        Files.writeString(file, GOOD.substring(0, at) + insert + GOOD.substring(at + cut));
        try {
            assertThat(addressIn(file)).doesNotContain("kubernetes.default");
        } catch (IOException e) {
            assertThat(e.getMessage()).startsWith("kubeconfig " + file).doesNotContain("\n", "hunter2");
        } finally {
            Files.delete(file);
        }
    }

    private static String addressIn(Path file) throws IOException {
        try (KubeConnection connection =
                KubeAccess.find(Optional.of(file), Map.of()).orElseThrow()) {
            return connection.address();
        }
    }
}
