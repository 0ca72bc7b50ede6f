package dev.gpuvitals.health.operator;

import static java.util.stream.Collectors.toSet;

import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Decides which namespace is the Operator's. It can be installed in any, and a tenant can copy its pods' names into
 * another. One instance belongs to each host root. Safe for any thread.
 */
final class OperatorNamespace {
    /** Those of NVIDIA's instructions, OpenShift's and MicroK8s's. They count only where nothing is proven. */
    private static final Set<String> USUAL = Set.of("gpu-operator", "nvidia-gpu-operator", "gpu-operator-resources");

    private static final Comparator<OperatorPod> LIKELIEST = Comparator.comparing((OperatorPod pod) -> !isUsual(pod))
            .thenComparing(OperatorPod::changed)
            .thenComparing(OperatorPod::role)
            .thenComparing(OperatorNamespace::namespace);

    // A search reads a file of every process, so it is repeated only while a namespace is in doubt.
    private static final Duration SEARCH_PERIOD = Duration.ofSeconds(30);
    private static final Duration SEARCH_PERIOD_ONCE_FOUND = Duration.ofMinutes(5);

    private final Set<String> proven = new HashSet<>();
    private final Set<String> everProven = new HashSet<>();
    private final Set<String> confinedPods = new HashSet<>();
    private Set<String> searchedPods = Set.of();
    private long searchedAt;

    /** The Operator's own, of the pods that look like them. */
    synchronized List<OperatorPod> select(HostRoot host, List<OperatorPod> alike) throws IOException {
        Set<String> namespaces =
                alike.stream().map(OperatorNamespace::namespace).collect(toSet());
        Set<String> uids = alike.stream().map(pod -> pod.folder().uid()).collect(toSet());
        proven.retainAll(namespaces);
        confinedPods.retainAll(uids);
        Duration period = proven.isEmpty() ? SEARCH_PERIOD : SEARCH_PERIOD_ONCE_FOUND;
        if (!proven.containsAll(namespaces)
                && (!uids.equals(searchedPods) || System.nanoTime() - searchedAt > period.toNanos())) {
            PodRights rights = PodRights.read(host, alike);
            proven.addAll(rights.privilegedNamespaces());
            everProven.addAll(proven);
            confinedPods.addAll(rights.confinedPods());
            searchedPods = uids;
            searchedAt = System.nanoTime();
        }
        Set<String> believed = proven.isEmpty() ? likeliest(alike) : proven;
        return alike.stream().filter(pod -> believed.contains(namespace(pod))).toList();
    }

    /** For a node where none of the Operator's containers can start, and for a copied tree with no processes. */
    private Set<String> likeliest(List<OperatorPod> alike) {
        Set<String> tenants = alike.stream()
                .filter(pod ->
                        !isUsual(pod) && confinedPods.contains(pod.folder().uid()))
                .map(OperatorNamespace::namespace)
                .collect(toSet());
        return alike.stream()
                .filter(pod -> !tenants.contains(namespace(pod)))
                .filter(pod -> everProven.isEmpty() || everProven.contains(namespace(pod)))
                .min(LIKELIEST)
                .map(pod -> Set.of(namespace(pod)))
                .orElse(Set.of());
    }

    static boolean isUsual(OperatorPod pod) {
        return USUAL.contains(namespace(pod));
    }

    private static String namespace(OperatorPod pod) {
        return pod.folder().namespace();
    }
}
