package dev.gpuvitals.exporter.workload;

import java.util.Map;

/** What the kubelet does not say about a pod. Either part may be empty. */
record PodDetails(String uid, Map<String, String> labels) {}
