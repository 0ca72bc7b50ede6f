package dev.gpuvitals.exporter;

import dev.gpuvitals.exporter.agent.ServeCommand;
import dev.gpuvitals.exporter.archive.internal.ArchiveCommand;
import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.exporter.cli.Version;
import dev.gpuvitals.exporter.config.Arguments;
import dev.gpuvitals.exporter.config.CheckConfigCommand;
import dev.gpuvitals.exporter.config.Logging;
import dev.gpuvitals.exporter.control.ClearCommand;
import dev.gpuvitals.exporter.control.PauseCommand;
import dev.gpuvitals.exporter.control.ResumeCommand;
import dev.gpuvitals.exporter.controller.internal.ControllerCommand;
import dev.gpuvitals.exporter.gpus.internal.GpusCommand;
import dev.gpuvitals.exporter.gpus.internal.RmaCommand;
import dev.gpuvitals.exporter.input.PlainText;
import dev.gpuvitals.exporter.report.DoctorCommand;
import dev.gpuvitals.exporter.report.ExplainCommand;
import dev.gpuvitals.exporter.report.IncidentsCommand;
import dev.gpuvitals.exporter.silence.internal.SilenceCommand;
import dev.gpuvitals.exporter.topology.internal.TopologyCommand;
import dev.gpuvitals.exporter.uninstall.RemoveConditionsCommand;
import dev.gpuvitals.exporter.verify.internal.VerifyCommand;
import dev.gpuvitals.fleet.job.internal.JobCommand;
import dev.gpuvitals.fleet.overview.internal.FleetCommand;
import dev.gpuvitals.health.input.internal.InputException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Picks the command, and turns a user's mistake into one line and an exit code. */
public final class Main {
    private static final String DEFAULT_COMMAND = "serve";

    /** These exit 1 and 2 for a sick node, so wrong usage is 3. */
    private static final Set<String> DIAGNOSING = Set.of("doctor", "verify", "explain", "fleet", "job");

    /** For a crash or a lost report. The JVM's own code for a crash is 1, which means "degraded". */
    private static final int NO_VERDICT = 3;

    private Main() {}

    public static void main(String[] args) {
        int exitCode = NO_VERDICT;
        try {
            Logging.configure(Logging.Format.TEXT, false);
            exitCode = run(List.of(args));
        } catch (RuntimeException | Error failure) {
            failure.printStackTrace(System.err);
        } finally {
            System.exit(exitCode);
        }
    }

    /** Suppliers, so that a run loads the classes of one command only. */
    private static Map<String, Supplier<Object>> commands() {
        Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
        commands.put(DEFAULT_COMMAND, ServeCommand::new);
        commands.put("doctor", DoctorCommand::new);
        commands.put("verify", VerifyCommand::new);
        commands.put("explain", ExplainCommand::new);
        commands.put("fleet", () -> new FleetCommand(System.getenv()));
        commands.put("job", () -> new JobCommand());
        commands.put("controller", () -> new ControllerCommand());
        commands.put("topology", TopologyCommand::new);
        commands.put("incidents", IncidentsCommand::new);
        commands.put("gpus", GpusCommand::new);
        commands.put("rma", RmaCommand::new);
        commands.put("check-config", CheckConfigCommand::new);
        commands.put("clear", ClearCommand::new);
        commands.put("silence", SilenceCommand::new);
        commands.put("pause", PauseCommand::new);
        commands.put("resume", ResumeCommand::new);
        commands.put("remove-conditions", RemoveConditionsCommand::new);
        commands.put("archive-classes", ArchiveCommand::new);
        return commands;
    }

    private static int run(List<String> args) {
        Map<String, Supplier<Object>> commands = commands();
        boolean named = !args.isEmpty() && !args.get(0).startsWith("-");
        String name = named ? args.get(0) : DEFAULT_COMMAND;
        Supplier<Object> command = commands.get(name);
        if (command == null) {
            return refuse(
                    "unknown command '" + name + "'; the commands are " + String.join(", ", commands.keySet()), 3);
        }
        Object chosen = command.get();
        return chosen instanceof ServeCommand serve
                ? serve.heedingSignals(() -> execute(serve, name, named, args))
                : execute(chosen, name, named, args);
    }

    private static int execute(Object command, String name, boolean named, List<String> args) {
        int wrongUsage = DIAGNOSING.contains(name) ? 3 : 1;
        CommandLine line = withStandardOptions(command).setCommandName("gpu-vitals " + name);
        // A diagnosis goes out in one write, so that `doctor | head -1` keeps its exit code.
        PrintWriter out = new PrintWriter(System.out, !DIAGNOSING.contains(name), StandardCharsets.UTF_8);
        line.setOut(out);
        line.setParameterExceptionHandler((mistake, all) -> refuse(Arguments.explain(mistake), wrongUsage));
        line.setExecutionExceptionHandler((failure, failed, parsed) -> {
            if (failure instanceof UsageException || failure instanceof InputException) {
                return refuse(failure.getMessage(), wrongUsage);
            }
            failure.printStackTrace(failed.getErr());
            return wrongUsage;
        });
        if (!named) {
            line.getHelpSectionMap()
                    .put(CommandLine.Model.UsageMessageSpec.SECTION_KEY_COMMAND_LIST, help -> overview(commands()));
        }
        try {
            int exitCode =
                    line.execute(Arguments.prepare(line, args.subList(named ? 1 : 0, args.size()), System.getenv()));
            // This flushes, and also knows of a failed write straight to System.out.
            return out.checkError() ? refuse("cannot write to standard output", NO_VERDICT) : exitCode;
        } catch (UsageException mistake) {
            return refuse(mistake.getMessage(), wrongUsage);
        }
    }

    private static CommandLine withStandardOptions(Object command) {
        CommandLine line = new CommandLine(command);
        line.getCommandSpec()
                .versionProvider(new Version())
                .addOption(OptionSpec.builder("-h", "--help")
                        .usageHelp(true)
                        .scopeType(CommandLine.ScopeType.INHERIT)
                        .description("Show this help.")
                        .build())
                .addOption(OptionSpec.builder("-v", "--version")
                        .versionHelp(true)
                        .description("Show the version.")
                        .build());
        return line;
    }

    private static String overview(Map<String, Supplier<Object>> commands) {
        StringBuilder text = new StringBuilder("\nCommands (each takes --help):\n");
        commands.forEach((name, command) -> {
            String[] description = new CommandLine(command.get())
                    .getCommandSpec()
                    .usageMessage()
                    .description();
            text.append(String.format("  %-18s %s%n", name, description.length == 0 ? "" : description[0]));
        });
        return text.toString();
    }

    private static int refuse(@Nullable String message, int exitCode) {
        System.err.println("gpu-vitals: " + PlainText.escape(String.valueOf(message)));
        return exitCode;
    }
}
