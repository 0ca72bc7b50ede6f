package dev.gpuvitals.exporter.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class InheritedSocketTest {
    /** Listens, and hands the socket to the command as standard input. Java cannot do that to a child. */
    private static final String ACTIVATOR = """
            import os, socket, sys
            listener = socket.create_server(("127.0.0.1", 0))
            os.dup2(listener.fileno(), 0)
            os.execv(sys.argv[1], sys.argv[1:])
            """;

    static final class Activated {
        private Activated() {}

        public static void main(String[] arguments) throws InterruptedException {
            System.out.println("at " + start().url() + " now");
            new CountDownLatch(1).await();
        }

        static WebServer start() {
            Duration wait = Duration.ofSeconds(10);
            return WebServer.start(
                    new WebSettings(ListenAddress.LOOPBACK, true, Optional.empty(), wait, wait, false),
                    Map.of("/", request -> Reply.text(200, "activated")));
        }
    }

    @Test
    void servesOnTheSocketItWasStartedWith() throws Exception {
        try (ChildProcess child = ChildProcess.start(
                TestServers.require("python3").toString(),
                "-c",
                ACTIVATOR,
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Activated.class.getName())) {
            child.awaitUntil("its URL", () -> child.log().contains(" now"));
            int port = Integer.parseInt(child.log().replaceAll("(?s).*at http://127.0.0.1:(\\d+) now.*", "$1"));

            assertThat(Wire.get(port, "/").text()).isEqualTo("activated");
            assertThat(Wire.get(port, "/").text()).isEqualTo("activated");
        }
    }

    @Test
    void saysSoWhenNoSocketWasPassed() {
        assertThatThrownBy(Activated::start).isInstanceOf(UsageException.class).hasMessageContaining(".socket unit");
    }
}
