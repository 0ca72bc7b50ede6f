package dev.gpuvitals.benchmarks.fleet;

import dev.gpuvitals.health.kube.KubeAccess;
import dev.gpuvitals.health.kube.KubeConnection;
import dev.gpuvitals.health.kube.NodeFacts;
import dev.gpuvitals.health.kube.NodePublisher;
import dev.gpuvitals.health.testing.KubeCluster;
import dev.gpuvitals.health.testing.TestServers;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.NodeStatusBuilder;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.authentication.TokenRequestBuilder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Simulated nodes. Each has its own pod, token and connections, under the chart's RBAC and admission policy. */
final class Fleet implements AutoCloseable {
    private static final String RELEASE = "gpu-vitals";

    private final KubeCluster cluster;
    private final List<Member> members = new ArrayList<>();

    Fleet(KubeCluster cluster) {
        this.cluster = cluster;
        cluster.helm("install", RELEASE, TestServers.checkout().resolve("deploy/chart"), "--namespace=default")
                .orFail();
    }

    /** Creates a node, and a publisher for it that has no report yet. */
    NodePublisher join(String node) throws IOException {
        createNode(node);
        KubeConnection connection = KubeAccess.find(Optional.of(cluster.kubeconfig(podToken(node))), Map.of())
                .orElseThrow();
        NodeFacts facts = NodeFacts.watch(connection, node);
        NodePublisher publisher = NodePublisher.of(facts);
        members.add(new Member(connection, facts, publisher));
        return publisher;
    }

    @Override
    public void close() {
        for (Member member : members) {
            member.publisher().close();
            member.facts().close();
            member.connection().close();
        }
    }

    /** A patch costs the server in proportion to the object, so this has a GPU node's many labels and images. */
    private void createNode(String name) {
        NodeStatusBuilder status = new NodeStatusBuilder();
        for (String type : List.of("Ready", "MemoryPressure", "DiskPressure", "PIDPressure")) {
            status.addNewCondition()
                    .withType(type)
                    .withStatus(type.equals("Ready") ? "True" : "False")
                    .endCondition();
        }
        for (int i = 0; i < 30; i++) {
            status.addNewImage()
                    .withNames("example.com/team/image@sha256:%064d".formatted(i), "example.com/team/image:" + i)
                    .withSizeBytes(1L << 30)
                    .endImage();
        }
        var node =
                new NodeBuilder().withStatus(status.build()).withNewMetadata().withName(name);
        for (int i = 0; i < 100; i++) {
            node.addToLabels("feature.node.kubernetes.io/example-" + i, "true");
        }
        cluster.admin().resource(node.endMetadata().build()).create();
    }

    private String podToken(String node) {
        cluster.admin()
                .resource(new PodBuilder()
                        .withNewMetadata()
                        .withName(node)
                        .withNamespace("default")
                        .endMetadata()
                        .withNewSpec()
                        .withNodeName(node)
                        .withServiceAccountName(RELEASE)
                        .addNewContainer()
                        .withName("agent")
                        .withImage(RELEASE)
                        .endContainer()
                        .endSpec()
                        .build())
                .create();
        return cluster.admin()
                .serviceAccounts()
                .inNamespace("default")
                .withName(RELEASE)
                .tokenRequest(new TokenRequestBuilder()
                        .withNewSpec()
                        .withNewBoundObjectRef("v1", "Pod", node, null)
                        .endSpec()
                        .build())
                .getStatus()
                .getToken();
    }

    private record Member(KubeConnection connection, NodeFacts facts, NodePublisher publisher) {}
}
