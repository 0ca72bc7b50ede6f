package dev.gpuvitals.health.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * The parsers of one package. As a test it replays the findings in {@code src/test/resources/fuzz/NAME}, then tries
 * seeded mutations. {@code scripts/fuzz} gives the same targets to Jazzer.
 */
@Tag("slow")
public abstract class FuzzSuite {
    private static final int MUTATIONS = 200;
    private static final byte[] SYNTAX = "\0\n\r\t \"'\\#=:,;.-/[]{}()09\u00ff".getBytes(ISO_8859_1);

    /** The folder is empty, and for the targets to write in. */
    protected abstract List<FuzzTarget> targets(Path scratch) throws Exception;

    @TestFactory
    final Stream<DynamicTest> anyInputIsReadOrRefused(@TempDir Path scratch) throws Exception {
        return targets(scratch).stream().map(target -> DynamicTest.dynamicTest(target.name(), () -> exercise(target)));
    }

    private static void exercise(FuzzTarget target) throws IOException {
        List<byte[]> inputs = new ArrayList<>(target.seeds());
        Path findings = Path.of("src/test/resources/fuzz", target.name());
        if (Files.isDirectory(findings)) {
            try (Stream<Path> files = Files.list(findings)) {
                for (Path file : files.sorted().toList()) {
                    inputs.add(Files.readAllBytes(file));
                }
            }
        }
        Random random = new Random(1);
        for (int i = 0; i < MUTATIONS; i++) {
            inputs.add(mutate(inputs.get(random.nextInt(inputs.size())), random));
        }
        for (byte[] input : inputs) {
            assertThatCode(() -> target.check().accept(input))
                    .as(() -> "the input " + HexFormat.of().formatHex(input))
                    .doesNotThrowAnyException();
        }
    }

    /** Replaces a few bytes by nothing, by a piece from elsewhere, by a byte of syntax or by any byte. */
    private static byte[] mutate(byte[] input, Random random) {
        int at = random.nextInt(input.length + 1);
        int end = Math.min(input.length, at + random.nextInt(4));
        int from = random.nextInt(input.length + 1);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(input, 0, at);
        switch (random.nextInt(4)) {
            case 0 -> out.write(input, from, Math.min(input.length - from, random.nextInt(40)));
            case 1 -> out.write(SYNTAX[random.nextInt(SYNTAX.length)]);
            case 2 -> out.write(random.nextInt(256));
            default -> {}
        }
        out.write(input, end, input.length - end);
        return out.toByteArray();
    }
}
