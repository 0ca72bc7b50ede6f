package dev.gpuvitals.health.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Finds the programs that tests run: in {@code .servers/bin}, in {@code GPU_VITALS_TEST_SERVERS}, then on PATH. */
public final class TestServers {
    private TestServers() {}

    /**
     * The program's path. If it is missing, the calling test fails under {@code CI=true} and is skipped otherwise.
     * {@code scripts/test --quick} skips every test that asks.
     */
    public static Path require(String program) {
        Assumptions.assumeFalse(Boolean.getBoolean("gpuvitals.quick"), "a quick run does not start " + program);
        return find(program).orElseGet(() -> {
            String why = program + " is not installed. Run scripts/test, which puts it in .servers/,"
                    + " or name its folder in GPU_VITALS_TEST_SERVERS.";
            if ("true".equals(System.getenv("CI"))) {
                throw new AssertionError(why);
            }
            System.err.println("SKIPPED: " + why);
            return Assumptions.abort(why);
        });
    }

    public static Optional<Path> find(String program) {
        Stream<Path> listed = Stream.of("GPU_VITALS_TEST_SERVERS", "PATH")
                .flatMap(variable -> Stream.ofNullable(System.getenv(variable)))
                .flatMap(folders -> Stream.of(folders.split(File.pathSeparator, -1)))
                .filter(folder -> !folder.isEmpty())
                .map(Path::of);
        return Stream.concat(Stream.of(checkout().resolve(".servers/bin")), listed)
                .map(folder -> folder.resolve(program).toAbsolutePath())
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    /** The repository's root, from any module's folder. */
    public static Path checkout() {
        for (Path folder = Path.of("").toAbsolutePath(); folder != null; folder = folder.getParent()) {
            if (Files.exists(folder.resolve("mvnw"))) {
                return folder;
            }
        }
        throw new IllegalStateException("Tests run inside the checkout");
    }

    /** A loopback port that was free a moment ago. */
    public static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
