package dev.gpuvitals.exporter.counters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.health.kube.KubeAccess;
import dev.gpuvitals.health.kube.KubeConnection;
import dev.gpuvitals.health.testing.KubeCluster;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class CounterConfigMapTest {
    private final KubeCluster cluster = KubeCluster.shared();
    private final AtomicLong now = new AtomicLong();

    private void put(String name, String key, String text) {
        cluster.admin()
                .resource(new ConfigMapBuilder()
                        .withNewMetadata()
                        .withNamespace("default")
                        .withName(name)
                        .endMetadata()
                        .addToData(key, text)
                        .build())
                .serverSideApply();
    }

    private KubeConnection connect() throws IOException {
        return KubeAccess.find(Optional.of(cluster.adminKubeconfig()), Map.of()).orElseThrow();
    }

    private Optional<Integer> sizeAfter(Duration wait, CounterSupply supply) {
        now.addAndGet(wait.toNanos());
        supply.poll(false);
        return supply.poll(false).map(list -> list.counters().size());
    }

    @Test
    void startsWithTheDefaultsUntilTheMapCanBeReadAndThenFollowsIt() throws IOException {
        try (KubeConnection connection = connect()) {
            var supply = new CounterSupply(new CounterConfigMap(connection, "default", "late", now::get), List.of());
            assertThat(supply.load()).isEqualTo(CounterList.defaults());
            assertThat(supply.reloadError()).get().asString().contains("ConfigMap default/late", "404");

            put("late", "metrics", "dcgm_fb_used, gauge, x");
            assertThat(sizeAfter(Duration.ofSeconds(30), supply)).contains(1);
            assertThat(supply.reloadError()).isEmpty();

            put("late", "metrics", "dcgm_fb_used, gauge, x\ndcgm_fb_free, gauge, y");
            assertThat(sizeAfter(Duration.ofMinutes(4), supply)).isEmpty();
            assertThat(sizeAfter(Duration.ofMinutes(1), supply)).contains(2);
        }
    }

    @Test
    void aMapWithoutTheKeyIsTheUsersMistake() throws IOException {
        put("misnamed", "counters", "dcgm_fb_used, gauge, x");

        try (KubeConnection connection = connect()) {
            assertThatThrownBy(new CounterConfigMap(connection, "default", "misnamed", now::get)::read)
                    .isInstanceOf(UsageException.class)
                    .hasMessage("ConfigMap default/misnamed: has no key 'metrics'");
        }
    }
}
