package dev.gpuvitals.exporter.config;

import dev.gpuvitals.exporter.input.YamlNode;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The YAML formats of dcgm-exporter 4.8.3 and 4.8.4. Their versions 1 and 2 differ only in how they set intervals. */
final class CamelCaseConfig {
    private CamelCaseConfig() {}

    /** Release 4.9.0 gave "version 2" another meaning, so only the keys tell which one a file is in. */
    static boolean isOwnVersion2(YamlNode root) {
        YamlNode dcgm = root.get("sources").get("dcgm");
        return root.get("collections").isPresent()
                || (root.get("metrics").isPresent() && !root.get("metrics").isList())
                || Stream.of(root.get("server"), dcgm, dcgm.get("watch"))
                        .flatMap(section -> section.members().keySet().stream())
                        .anyMatch(key -> !key.equals(key.toLowerCase(Locale.ROOT)));
    }

    static void readVersion1(YamlNode root, ConfigBuilder config) {
        readShared(root.allowing("version", "metrics", "collection", "sources", "server"), config);
        YamlNode collection = root.get("collection").allowing("interval", "retention", "watchGroups");
        config.duration("--collect-interval", collection.get("interval"));
        YamlNode retention = collection.get("retention").allowing("maxAge", "maxSamples");
        config.text("--watch-max-keep-age", retention.get("maxAge"));
        config.text("--watch-max-keep-samples", retention.get("maxSamples"));
        for (YamlNode group : collection.get("watchGroups").items()) {
            group.allowing("name", "interval", "fields", "retention");
            config.watchGroup(group, group.get("fields"), group.get("interval"));
        }
    }

    static void readVersion2(YamlNode root, ConfigBuilder config) {
        readShared(root.allowing("version", "metrics", "collections", "sources", "server"), config);
        for (YamlNode collection : root.get("collections").items()) {
            collection.allowing("name", "every", "metrics", "sources");
            YamlNode include = collection.get("metrics").allowing("include").get("include");
            if (include.items().stream().map(YamlNode::requiredText).toList().equals(List.of("*"))) {
                config.duration("--collect-interval", collection.get("every"));
            } else {
                config.watchGroup(collection, include, collection.get("every"));
            }
        }
    }

    private static void readShared(YamlNode root, ConfigBuilder config) {
        YamlNode metrics = root.get("metrics").allowing("file", "fields", "enableExporterMetrics");
        YamlNode ownMetrics = metrics.get("enableExporterMetrics");
        config.truth("--enable-exporter-metrics", ownMetrics);
        if (metrics.isPresent() && !(ownMetrics.isPresent() && metrics.members().size() == 1)) {
            config.counters(metrics, "prometheusType");
        }
        YamlNode server = root.get("server").allowing("maxConcurrentScrapes");
        config.text("--max-concurrent-scrapes", server.get("maxConcurrentScrapes"));
        YamlNode dcgm = root.get("sources").allowing("dcgm").get("dcgm").allowing("watch", "detectBindUnbind");
        YamlNode watch = dcgm.get("watch").allowing("maxKeepAge", "maxKeepSamples");
        config.text("--watch-max-keep-age", watch.get("maxKeepAge"));
        config.text("--watch-max-keep-samples", watch.get("maxKeepSamples"));
        YamlNode binding = dcgm.get("detectBindUnbind").allowing("enabled", "pollInterval");
        config.truth("--enable-gpu-bind-unbind-watch", binding.get("enabled"));
    }
}
