package dev.gpuvitals.exporter.control;

import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.exporter.control.internal.ControlSocket;
import dev.gpuvitals.exporter.input.PlainText;
import dev.gpuvitals.exporter.input.Spelling;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code gpu-vitals clear}. */
@Command(
        description = {"Releases latched faults after a repair.", "A fault whose evidence still stands is raised again."
        })
public final class ClearCommand implements Callable<Integer> {
    @Mixin
    private AgentLink agent = new AgentLink();

    @Parameters(
            arity = "0..2",
            paramLabel = "REASON|PCI",
            description = "Only this reason (GpuXidError), only this GPU (0000:ca:00), or both. Without either, all.")
    private List<String> filters = List.of();

    @Override
    public Integer call() {
        String reason = ControlSocket.ANY;
        String gpu = ControlSocket.ANY;
        for (String filter : filters) {
            if (PciAddress.parse(filter).isPresent() && gpu.equals(ControlSocket.ANY)) {
                gpu = filter;
            } else if (Reason.ofLabel(filter).isPresent() && reason.equals(ControlSocket.ANY)) {
                reason = filter;
            } else {
                throw refusal(filter);
            }
        }
        return agent.ask("clear " + reason + " " + gpu);
    }

    private static UsageException refusal(String filter) {
        String hint = Spelling.nearest(
                        filter,
                        Arrays.stream(Reason.values()).map(Reason::label).toList())
                .filter(nearest -> !nearest.equals(filter))
                .map(nearest -> "; did you mean " + nearest + "?")
                .orElse("");
        return new UsageException(
                "clear takes one reason and one PCI address such as 0000:ca:00, not " + PlainText.quote(filter) + hint);
    }
}
