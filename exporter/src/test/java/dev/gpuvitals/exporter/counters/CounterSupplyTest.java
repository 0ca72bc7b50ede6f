package dev.gpuvitals.exporter.counters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CounterSupplyTest {
    private static final String ONE = "dcgm_gpu_temp, gauge, x\n";
    private static final String TWO = ONE + "dcgm_fb_used, gauge, y\n";

    @TempDir
    Path folder;

    private CounterSupply loaded(Path file) {
        CounterSupply supply = new CounterSupply(new CounterFile(file), List.of());
        assertThat(supply.load().counters()).hasSize(1);
        return supply;
    }

    private static Optional<Integer> sizeAfterSettling(CounterSupply supply) {
        assertThat(supply.poll(false)).isEmpty();
        return supply.poll(false).map(list -> list.counters().size());
    }

    @Test
    void reloadsAChangedFileOnceItHasSettled() throws IOException {
        Path file = Files.writeString(folder.resolve("c.csv"), ONE);
        CounterSupply supply = loaded(file);
        assertThat(sizeAfterSettling(supply)).isEmpty();

        Files.writeString(file, TWO);

        assertThat(sizeAfterSettling(supply)).contains(2);
        assertThat(supply.poll(true)).isEmpty();
    }

    @Test
    void noticesTheKubeletsSymlinkSwap() throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve("..1")).resolve("c.csv"), ONE);
        Files.writeString(Files.createDirectory(folder.resolve("..2")).resolve("c.csv"), TWO);
        Files.createSymbolicLink(folder.resolve("..data"), Path.of("..1"));
        CounterSupply supply = loaded(Files.createSymbolicLink(folder.resolve("c.csv"), Path.of("..data/c.csv")));

        Path next = Files.createSymbolicLink(folder.resolve("..next"), Path.of("..2"));
        Files.move(next, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);

        assertThat(sizeAfterSettling(supply)).contains(2);
    }

    @Test
    void aBadEmptyOrMissingFileKeepsTheLastGoodListAndSaysSo() throws IOException {
        Path file = Files.writeString(folder.resolve("c.csv"), ONE);
        CounterSupply supply = loaded(file);

        Files.writeString(file, ONE + "dcgm_nonsense, gauge, y");
        assertThat(sizeAfterSettling(supply)).isEmpty();
        assertThat(supply.reloadError()).get().asString().contains("c.csv:2: unknown field");

        Files.writeString(file, "");
        assertThat(sizeAfterSettling(supply)).isEmpty();
        assertThat(supply.reloadError()).get().asString().contains("lists no field");

        Files.delete(file);
        assertThat(sizeAfterSettling(supply)).isEmpty();
        assertThat(supply.reloadError()).get().asString().contains("no such file");

        Files.writeString(file, TWO);
        assertThat(sizeAfterSettling(supply)).contains(2);
        assertThat(supply.reloadError()).isEmpty();
    }

    @Test
    void sighupReloadsWhatLooksUnchanged() throws Exception {
        Path file = Files.writeString(folder.resolve("c.csv"), ONE);
        var written = Files.getLastModifiedTime(file);
        List<CounterList> heard = new CopyOnWriteArrayList<>();
        try (CounterSupply supply = loaded(file)) {
            Files.setLastModifiedTime(Files.writeString(file, ONE.replace('x', 'z')), written);
            supply.watch(heard::add);

            new ProcessBuilder(
                            "sh", "-c", "kill -HUP " + ProcessHandle.current().pid())
                    .start()
                    .waitFor();

            await().untilAsserted(() -> assertThat(heard).hasSize(1));
            assertThat(heard.get(0).counters()).map(Counter::help).containsExactly("z");
        }
    }
}
