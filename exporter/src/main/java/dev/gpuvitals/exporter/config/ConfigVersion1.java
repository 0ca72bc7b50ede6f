package dev.gpuvitals.exporter.config;

import dev.gpuvitals.exporter.input.YamlNode;

/** The YAML format of dcgm-exporter 4.8.3. */
final class ConfigVersion1 {
    private ConfigVersion1() {}

    static void read(YamlNode root, ConfigBuilder config) {
        root.allowing("version", "metrics", "collection");
        if (root.get("metrics").isPresent()) {
            config.counters(root.get("metrics").allowing("file", "fields"), "prometheusType");
        }
        YamlNode collection = root.get("collection").allowing("interval", "watchGroups");
        config.duration("--collect-interval", collection.get("interval"));
        for (YamlNode group : collection.get("watchGroups").items()) {
            group.allowing("name", "interval", "fields");
            config.watchGroup(group, group.get("fields"), group.get("interval"));
        }
    }
}
