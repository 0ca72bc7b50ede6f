package dev.gpuvitals.exporter.hardware;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Times the user's load with the agent off, on, and with its fast lane at 10 ms. It is used once. */
final class LoadTrial {
    private final Programs programs;
    private final String command;
    private final Map<Mode, List<Double>> seconds = new EnumMap<>(Mode.class);
    private final List<List<String>> runs = new ArrayList<>();

    private enum Mode {
        OFF("agent off"),
        ON("agent on"),
        FAST("fast lane at 10 ms");

        private final String label;

        Mode(String label) {
            this.label = label;
        }
    }

    LoadTrial(Programs programs, String command) {
        this.programs = programs;
        this.command = command;
        runs.add(List.of("run", "seconds", "source", "fast lane achieved", "worker", "the load's last line"));
    }

    /** Each round starts with another mode, so that a GPU that warms up does not count against the same one. */
    Section run(int rounds) throws IOException, InterruptedException {
        load("warm-up");
        Duration lastRound = Duration.ZERO;
        for (int round = 0;
                round < rounds && programs.left().compareTo(lastRound.plus(lastRound.dividedBy(4))) > 0;
                round++) {
            Duration left = programs.left();
            List<Mode> order = new ArrayList<>(List.of(Mode.values()));
            Collections.rotate(order, -round);
            for (Mode mode : order) {
                measure(mode);
            }
            lastRound = left.minus(programs.left());
        }
        return section();
    }

    private void measure(Mode mode) throws IOException, InterruptedException {
        if (mode == Mode.OFF) {
            note(mode, load(mode.label), "", "", "");
            return;
        }
        try (TrialAgent agent =
                new TrialAgent(programs, mode == Mode.FAST ? List.of("--fast-interval=10ms") : List.of())) {
            requireUp(agent.awaitSource());
            Programs.Result result = load(mode.label);
            JsonNode source = requireUp(agent.source());
            note(
                    mode,
                    result,
                    source.path("name").asText(),
                    source.path("fastIntervalMs").asText() + " ms",
                    agent.workerMib() + " MiB");
        }
    }

    private static JsonNode requireUp(JsonNode source) throws IOException {
        if (!source.path("up").asBoolean()) {
            throw new IOException(
                    "the agent has no readings: " + source.path("detail").asText());
        }
        return source;
    }

    private Programs.Result load(String run) throws IOException, InterruptedException {
        ProcessBuilder shell = new ProcessBuilder("sh", "-c", command);
        // The launcher has replaced the user's value. An empty one counts as unset.
        shell.environment().put("LC_ALL", System.getProperty("gpuvitals.locale", ""));
        Programs.Result result = programs.run(shell, programs.left());
        if (!result.succeeded()) {
            throw new IOException("the load " + result.ending() + " (" + run + ")"
                    + (result.exit().isEmpty() ? "; give one that takes 5 to 15 s" : ": " + result.lastLine()));
        }
        return result;
    }

    private void note(Mode mode, Programs.Result result, String source, String pace, String memory) {
        double took = result.took().toNanos() / 1e9;
        seconds.computeIfAbsent(mode, any -> new ArrayList<>()).add(took);
        runs.add(List.of(mode.label, format("%.3f", took), source, pace, memory, result.lastLine()));
    }

    private Section section() throws IOException {
        List<Double> off = seconds.getOrDefault(Mode.OFF, List.of());
        if (off.isEmpty()) {
            throw new IOException("no time was left after the warm-up");
        }
        List<String> parts = new ArrayList<>();
        seconds.forEach((mode, all) -> parts.add(mode.label
                + format(" %.3f s", median(all))
                + (mode == Mode.OFF ? "" : format(" (%+.1f%%)", 100 * (median(all) / median(off) - 1)))));
        List<String> lines = new ArrayList<>(List.of(
                "The load is: " + command,
                off.size() < 2
                        ? "One round cannot tell a difference from noise."
                        : "The summary has medians. With the agent off the runs differ by "
                                + format("%.1f%%", 100 * (Collections.max(off) - Collections.min(off)) / median(off))
                                + ", so a smaller difference is noise.",
                ""));
        lines.addAll(Section.table(runs));
        return new Section(Section.Status.OK, String.join("; ", parts), lines);
    }

    static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String format(String form, double value) {
        return String.format(Locale.ROOT, form, value);
    }
}
