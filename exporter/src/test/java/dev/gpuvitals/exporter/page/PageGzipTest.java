package dev.gpuvitals.exporter.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.text.Family;
import dev.gpuvitals.exporter.text.Labels;
import dev.gpuvitals.exporter.text.TextEncoder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** zlib reads back what is written, and checks the codes, the checksum and the length on its way. */
class PageGzipTest {
    private Consumer<TextEncoder> content = text -> {};
    private long version;
    private final MetricsPage page = new MetricsPage(text -> content.accept(text), () -> version, () -> 0);

    @Property(seed = "17", tries = 60)
    void everyPageReadsBackWhileValuesMoveAndSeriesComeAndGo(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<Family> families = families(1 + random.nextInt(6));
        List<Labels> rows = new ArrayList<>();
        for (int round = 0; round < 12; round++) {
            switch (round == 0 ? 0 : random.nextInt(8)) {
                case 0 -> random.ints(random.nextInt(60), 0, 400).forEach(length -> rows.add(labels(random, length)));
                case 1 ->
                    rows.subList(random.nextInt(rows.size() + 1), rows.size()).clear();
                case 2 -> rows.replaceAll(row -> random.nextInt(9) == 0 ? labels(random, 20) : row);
                case 3 -> rows.replaceAll(row -> new Labels(row.pairs()));
                default -> {}
            }
            int shift = random.nextInt(64);
            scrape(text -> {
                for (Family family : families) {
                    rows.forEach(row -> text.whole(family, row, Labels.NONE, random.nextLong() >> shift));
                }
            });
            if (random.nextBoolean()) {
                rows.add(labels(random, 5));
                version++;
                bytes(false);
            }
        }
    }

    @Test
    void aRepeatThatValuesPushOutOfReachIsWrittenOut() throws IOException {
        byte[] far = "a text that stands first and last ".getBytes(UTF_8);
        for (int distance : new int[] {100, 32_767, 32_768, 32_769, 70_000}) {
            byte[] between = new byte[distance - far.length];
            scrape(text -> {
                text.append(far, between);
                text.append(far, new byte[0]);
            });
        }
    }

    @Test
    void repeatsOfEveryLengthReadBack() throws IOException {
        Random random = new Random(1);
        List<byte[]> texts = IntStream.range(0, 600).mapToObj(byte[]::new).toList();
        texts.forEach(random::nextBytes);
        scrape(text -> texts.forEach(each -> {
            text.append(each);
            text.append(each);
        }));
    }

    @Test
    void anEmptyPageAndOneOfASingleByteOverAndOverReadBack() throws IOException {
        scrape(text -> {});
        scrape(text -> text.append(new byte[1 << 20]));
        scrape(text -> text.append(new byte[0], new byte[1 << 20]));
    }

    @Test
    void anArrayThatTheCallerChangesIsNotTakenForTheSameText() throws IOException {
        byte[] reused = "abcdefgh abcdefgh".getBytes(UTF_8);
        scrape(text -> text.append(reused));
        reused[12] = 'x';
        scrape(text -> text.append(reused));
    }

    @Test
    void aNodesPageIsAboutAsSmallAsZlibMakesIt() throws IOException {
        Random random = new Random(2);
        List<Labels> gpus = IntStream.range(0, 8)
                .mapToObj(gpu -> Labels.of("gpu", Integer.toString(gpu))
                        .and("UUID", "GPU-" + new UUID(random.nextLong(), random.nextLong()))
                        .and("modelName", "NVIDIA H100 80GB HBM3"))
                .toList();
        int size = scrape(text -> families(60)
                .forEach(family -> gpus.forEach(gpu -> text.decimal(family, gpu, Labels.NONE, random.nextInt(700)))));

        Deflater zlib = new Deflater(Deflater.BEST_SPEED);
        zlib.setInput(bytes(false));
        zlib.finish();
        assertThat(size).isLessThan(zlib.deflate(new byte[1 << 20]) * 5 / 4);
        zlib.end();
    }

    /** Tells the size with gzip. */
    private int scrape(Consumer<TextEncoder> next) throws IOException {
        content = next;
        version++;
        byte[] packed = bytes(true);
        try (GZIPInputStream in = new GZIPInputStream(new ByteArrayInputStream(packed))) {
            assertThat(Arrays.mismatch(in.readAllBytes(), bytes(false))).isEqualTo(-1);
        }
        return packed.length;
    }

    private byte[] bytes(boolean gzip) {
        MetricsPage.Lease lease = page.lease(gzip).orElseThrow();
        byte[] bytes = new byte[lease.bytes().remaining()];
        lease.bytes().get(bytes);
        lease.release().run();
        return bytes;
    }

    private static List<Family> families(int count) {
        return IntStream.range(0, count)
                .mapToObj(n -> new Family("DCGM_FI_DEV_FIELD_" + n, Family.Type.GAUGE, "Field " + n + " of the GPU."))
                .toList();
    }

    private static Labels labels(Random random, int length) {
        int[] text =
                random.ints(length, 'a', random.nextBoolean() ? 'c' : 0x500).toArray();
        return Labels.of("pod", new String(text, 0, length));
    }
}
