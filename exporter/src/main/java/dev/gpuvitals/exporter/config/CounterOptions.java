package dev.gpuvitals.exporter.config;

import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.exporter.counters.CounterConfigMap;
import dev.gpuvitals.exporter.counters.CounterFile;
import dev.gpuvitals.exporter.counters.CounterSource;
import dev.gpuvitals.exporter.input.PlainText;
import dev.gpuvitals.health.kube.KubeAccess;
import dev.gpuvitals.health.kube.KubeConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Where the counters list comes from. */
final class CounterOptions {
    @Option(
            names = {"-f", "--collectors"},
            paramLabel = "FILE",
            description = "The counters file."
                    + " Default: /etc/dcgm-exporter/default-counters.csv if it exists, else the built-in list.")
    private @Nullable Path file;

    @Option(
            names = {"-m", "--configmap-data"},
            paramLabel = "NAMESPACE:NAME",
            converter = ConfigMapName.class,
            description = "Read the counters from the key metrics of this ConfigMap, in place of a file.")
    private String configMap = "";

    /** {@link Arguments} reads the file, because its settings must be known before the other flags are filled in. */
    @Option(
            names = "--config-file",
            paramLabel = "FILE",
            description = "dcgm-exporter's YAML file, version 1 or 2. Flags and variables override it.")
    @Nullable
    Path configFile;

    CounterSource source(Optional<ConfigFile> yaml, Optional<Path> kubeconfig, Map<String, String> environment) {
        if (!configMap.isEmpty()) {
            String[] name = configMap.split(":", 2);
            return new CounterConfigMap(cluster(kubeconfig, environment), name[0], name[1], System::nanoTime);
        }
        return Converters.unlessBlank(file)
                .<CounterSource>map(CounterFile::new)
                .or(() -> yaml.flatMap(ConfigFile::inlineCounters))
                .orElse(new CounterFile(CounterFile.DEFAULT));
    }

    private static KubeConnection cluster(Optional<Path> kubeconfig, Map<String, String> environment) {
        try {
            return KubeAccess.find(kubeconfig, environment)
                    .orElseThrow(() ->
                            new UsageException("--configmap-data needs --kubeconfig or a pod's service account token"));
        } catch (IOException e) {
            throw new UsageException("--configmap-data: " + e.getMessage(), e);
        }
    }

    static final class ConfigMapName implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            if (text.isBlank() || text.equals("none")) {
                return "";
            }
            if (!text.matches("[a-z0-9][a-z0-9-]{0,62}:[a-z0-9][a-z0-9.-]{0,252}")) {
                throw new TypeConversionException(PlainText.quote(text) + " is not NAMESPACE:NAME");
            }
            return text;
        }
    }
}
