package dev.gpuvitals.exporter.hardware;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the DCGM fields of whole GPUs back from the agent's {@code /metrics}. */
final class ServedPage {
    private static final Pattern SERIES = Pattern.compile("(DCGM_FI_\\w+)\\{(.*)} (\\S+)");
    private static final Pattern LABEL = Pattern.compile("\\G,?(\\w+)=\"((?:[^\"\\\\]++|\\\\.)*+)\"");

    private ServedPage() {}

    /** By GPU UUID, and then by field name. A text field is a label. */
    static Map<String, Map<String, String>> parse(String page) {
        Map<String, Map<String, String>> gpus = new HashMap<>();
        page.lines().map(SERIES::matcher).filter(Matcher::matches).forEach(series -> {
            Map<String, String> labels = new HashMap<>();
            for (Matcher label = LABEL.matcher(series.group(2)); label.find(); ) {
                labels.put(label.group(1), label.group(2).replaceAll("\\\\([\"\\\\])", "$1"));
            }
            String uuid = labels.get("UUID");
            if (uuid != null && !labels.containsKey("GPU_I_ID") && !labels.containsKey("nvlink")) {
                labels.keySet().removeIf(name -> !name.startsWith("DCGM_FI_"));
                labels.put(series.group(1), series.group(3));
                gpus.computeIfAbsent(uuid, gpu -> new HashMap<>()).putAll(labels);
            }
        });
        return gpus;
    }
}
