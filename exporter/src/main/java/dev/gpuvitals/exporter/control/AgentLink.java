package dev.gpuvitals.exporter.control;

import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.exporter.control.internal.ControlSocket;
import dev.gpuvitals.health.journal.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The client's end of the control socket, and the flag that finds it. */
final class AgentLink {
    private static final Duration DEADLINE = Duration.ofSeconds(30);

    @Option(
            names = "--state-dir",
            paramLabel = "DIR",
            description = "The running agent's state folder (default: ${DEFAULT-VALUE}).")
    private Path stateDir = Path.of(StateFolder.DEFAULT);

    /** Prints the answer, and gives the exit code. */
    int ask(String request) {
        Path socket = ControlSocket.in(stateDir);
        ControlSocket.Reply answer;
        try (ControlSocket agent = ControlSocket.connect(stateDir, DEADLINE)) {
            answer = agent.ask(request);
        } catch (IOException failure) {
            String why = failure.getMessage() == null ? "no answer" : failure.getMessage();
            throw new UsageException(
                    "no agent answers at " + socket + " (" + why + "); run as the agent's user, with its --state-dir",
                    failure);
        }
        if (!answer.done()) {
            throw new UsageException(answer.text());
        }
        System.out.println(answer.text());
        return 0;
    }
}
