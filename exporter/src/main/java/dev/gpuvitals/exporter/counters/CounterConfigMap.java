package dev.gpuvitals.exporter.counters;

import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.health.kube.KubeConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.function.LongSupplier;

/** The key {@code metrics} of a ConfigMap. It is polled slowly, since every node of a cluster reads the same one. */
public final class CounterConfigMap implements CounterSource {
    private static final Duration REFRESH = Duration.ofMinutes(5);
    private static final Duration RETRY = Duration.ofSeconds(30);
    private static final String KEY = "metrics";

    private final KubeConnection cluster;
    private final String namespace;
    private final String name;
    private final LongSupplier nanoTime;
    private long due;
    private long round;

    public CounterConfigMap(KubeConnection cluster, String namespace, String name, LongSupplier nanoTime) {
        this.cluster = cluster;
        this.namespace = namespace;
        this.name = name;
        this.nanoTime = nanoTime;
        dueIn(REFRESH);
    }

    @Override
    public CounterList read() {
        String origin = "ConfigMap " + namespace + "/" + name;
        dueIn(RETRY);
        try {
            String text = cluster.configMapValue(namespace, name, KEY)
                    .orElseThrow(() -> new UsageException(origin + ": has no key '" + KEY + "'"));
            CounterList list = CounterList.parse(origin, text);
            dueIn(REFRESH);
            return list;
        } catch (IOException e) {
            throw new Unavailable(origin + ": " + e.getMessage(), e);
        }
    }

    @Override
    public String stamp() {
        if (nanoTime.getAsLong() - due >= 0) {
            round++;
            dueIn(REFRESH);
        }
        return Long.toString(round);
    }

    private void dueIn(Duration wait) {
        due = nanoTime.getAsLong() + wait.toNanos();
    }
}
