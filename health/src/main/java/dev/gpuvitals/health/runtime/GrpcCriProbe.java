package dev.gpuvitals.health.runtime;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The real probe. It keeps its connection while calls succeed, since connecting costs far more than a call. */
final class GrpcCriProbe implements CriProbe {
    private static final Duration DEADLINE = Duration.ofSeconds(3);

    private @Nullable CriConnection connection;

    @Override
    public Reply ask(Path socket) throws IOException {
        if (connection == null) {
            if (Files.notExists(socket)) {
                return new Silence(Cause.NO_SOCKET);
            }
            connection = new CriConnection(socket, DEADLINE);
        }
        Reply reply = null;
        try {
            reply = connection.ask();
            return reply;
        } finally {
            if (!(reply instanceof Answer)) {
                close();
            }
        }
    }

    @Override
    public void close() {
        if (connection != null) {
            connection.close();
            connection = null;
        }
    }
}
