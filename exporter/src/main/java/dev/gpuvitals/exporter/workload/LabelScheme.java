package dev.gpuvitals.exporter.workload;

import dev.gpuvitals.exporter.sample.Entity;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Makes a container's labels as dcgm-exporter would in the same mode, but never an invalid or a clashing name. */
final class LabelScheme {
    static final int MAX_POD_LABELS = 64;

    /**
     * The names that a series has or may gain. Prometheus's own {@code job} and {@code instance} are among them: under
     * {@code honorLabels} a tenant could otherwise pass its series off as another node's.
     */
    private static final Pattern TAKEN = Pattern.compile("gpu|UUID|uuid|pci_bus_id|device|modelName|[Hh]ostname"
            + "|GPU_I_.*|GPU_CI_ID|nvlink|gpu_uuid|model_name|err_code|err_msg|xid|clock_event|window_size_in_ms"
            + "|health_.*|peer_gpu|link_status|DCGM_.*|dcgm_.*|container|namespace|pod|container_name|pod_namespace"
            + "|pod_name|pod_uid|vgpu|dra_.*|hpc_job|job|instance|le|quantile|__.*|[0-9].*|");

    private static final Pattern NOT_IN_NAMES = Pattern.compile("[^A-Za-z0-9_]");

    private final WorkloadSettings settings;

    LabelScheme(WorkloadSettings settings) {
        this.settings = settings;
    }

    /** The grant's labels are those of the share or claim through which it holds the device. */
    Holder holder(Allocation.Container container, PodDetails pod, Map<String, String> grantLabels) {
        SortedMap<String, String> labels = new TreeMap<>(grantLabels);
        labels.put(settings.oldNamespace() ? "container_name" : "container", container.name());
        labels.put(settings.oldNamespace() ? "pod_namespace" : "namespace", container.namespace());
        labels.put(settings.oldNamespace() ? "pod_name" : "pod", container.pod());
        if (settings.podUid()) {
            labels.put("pod_uid", pod.uid());
        }
        if (settings.podLabels()) {
            pod.labels().keySet().stream()
                    .filter(this::isAllowed)
                    .sorted()
                    .limit(MAX_POD_LABELS)
                    .forEachOrdered(key ->
                            labels.put(freeName(key, labels), pod.labels().get(key)));
        }
        return new Holder(container.namespace(), container.pod(), container.name(), pod.uid(), "", labels);
    }

    Map<String, String> labelsOf(Allocation.PluginDevice device) {
        String share = settings.virtualGpus() ? DeviceIndex.shareOf(device.id()) : "";
        return share.isEmpty() ? Map.of() : Map.of("vgpu", share);
    }

    Map<String, String> labelsOf(Allocation.Claim claim, Entity device) {
        Map<String, String> labels = new HashMap<>(Map.of(
                "dra_claim_name", claim.name(),
                "dra_claim_namespace", claim.namespace(),
                "dra_device_name", claim.device(),
                "dra_driver_name", Allocation.Claim.DRIVER,
                "dra_pool_name", claim.pool()));
        if (device instanceof Entity.ComputeInstance mig) {
            labels.put("dra_mig_device_uuid", mig.uuid());
            labels.put("dra_mig_profile", mig.instance().profile());
        }
        return labels;
    }

    private boolean isAllowed(String key) {
        return settings.podLabelAllowlist().isEmpty()
                || settings.podLabelAllowlist().stream()
                        .anyMatch(allowed -> allowed.matcher(key).find());
    }

    private static String freeName(String key, Map<String, String> labels) {
        String name = NOT_IN_NAMES.matcher(key).replaceAll("_");
        String free = unreserved(name);
        for (int clash = 1; labels.containsKey(free); clash++) {
            free = unreserved(name + "_conflict" + clash);
        }
        return free;
    }

    private static String unreserved(String name) {
        return TAKEN.matcher(name).matches() ? "pod_label_" + name : name;
    }
}
