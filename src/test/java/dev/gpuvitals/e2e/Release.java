package dev.gpuvitals.e2e;

import dev.gpuvitals.health.testing.KubeCluster;
import dev.gpuvitals.health.testing.TestServers;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/**
 * The chart, installed on the test cluster. That has no controllers or kubelets, so this plays their part.
 *
 * @param name of the release, its namespace and its main objects
 */
record Release(KubeCluster cluster, String name) {
    static final Path CHART = TestServers.checkout().resolve("deploy/chart");

    static Release install(KubeCluster cluster, Object... flags) {
        String name = "gpu-vitals-" + UUID.randomUUID().toString().substring(0, 8);
        cluster.helm("install", name, CHART, "--namespace", name, "--create-namespace", List.of(flags))
                .orFail();
        return new Release(cluster, name);
    }

    PodSpec agentPod() {
        return cluster.admin()
                .apps()
                .daemonSets()
                .inNamespace(name)
                .withName(name)
                .require()
                .getSpec()
                .getTemplate()
                .getSpec();
    }

    /** Creates the pod on a node, and returns a kubeconfig with the token that the kubelet would give it. */
    Path schedule(PodSpec pod, String node) {
        String podName = pod.getServiceAccountName() + "-" + node;
        cluster.admin()
                .resource(new PodBuilder()
                        .withNewMetadata()
                        .withName(podName)
                        .withNamespace(name)
                        .endMetadata()
                        .withNewSpecLike(pod)
                        .withNodeName(node)
                        .endSpec()
                        .build())
                .create();
        return account(pod.getServiceAccountName(), "--bound-object-kind=Pod", "--bound-object-name=" + podName);
    }

    /** A kubeconfig with a new token of a service account. */
    Path account(String serviceAccount, Object... flags) {
        return cluster.kubeconfig(cluster.kubectl("create", "token", serviceAccount, "-n", name, List.of(flags))
                .orFail()
                .strip());
    }
}
