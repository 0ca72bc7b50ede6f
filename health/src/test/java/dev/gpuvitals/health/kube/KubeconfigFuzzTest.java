package dev.gpuvitals.health.kube;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

class KubeconfigFuzzTest extends FuzzSuite {
    private static final String SEED = """
            current-context: here
            contexts:
            - {name: here, context: {cluster: c, user: u, namespace: gpu}}
            clusters:
            - name: c
              cluster: {server: "https://127.0.0.1:1/", proxy-url: "https://me:pw@127.0.0.1:2", %s}
            users:
            - {name: u, user: {%s}}
            """;

    @Override
    protected List<FuzzTarget> targets(Path scratch) {
        return List.of(FuzzTarget.ofText(
                "kubeconfig",
                text -> logIn(text, scratch.resolve("config")),
                SEED.formatted("insecure-skip-tls-verify: true", "token: t, username: ana, password: 0123"),
                SEED.formatted(
                        "certificate-authority-data: MAMCAQA=", "client-certificate-data: LS0t, client-key-data: LS0t"),
                SEED.formatted("tls-server-name: api", "auth-provider: {name: gcp, config: {access-token: t}}")));
    }

    private static void logIn(String text, Path place) {
        try {
            KubeconfigFile file = KubeconfigFile.parse(text, place);
            KubeContext.Entries entries =
                    (kind, name) -> file.entries(kind, name).findFirst().map(KubeconfigFuzzTest::inert);
            JsonNode context = entries.find("context", file.currentContext()).orElseGet(Json::object);
            assertThat(KubeContext.of(context, entries)
                            .logIn(KubeContext.Caller.SERVICE)
                            .server())
                    .startsWith("http");
        } catch (IOException refused) {
            assertThat(refused.getMessage()).doesNotContain("\n");
        }
    }

    /** A made-up kubeconfig must not run a program or read a file. */
    private static JsonNode inert(JsonNode entry) {
        return entry instanceof ObjectNode settings
                ? settings.remove(
                        List.of("exec", "tokenFile", "certificate-authority", "client-certificate", "client-key"))
                : entry;
    }
}
