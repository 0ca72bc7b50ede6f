package dev.gpuvitals.exporter.hardware;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.bindings.field.FieldCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Has an agent serve every field that a GPU can have, through one source, and compares them with nvidia-smi. */
record FieldTrial(Programs programs, String nvidiaSmi, String source) {
    private static final int ROUNDS = 5;

    /** Slow rounds are cut short, to leave time for the other steps. */
    private static final Duration ENOUGH = Duration.ofSeconds(20);

    /** Longer than the collect interval, so that the agent reads after nvidia-smi has. */
    private static final long FRESH_MILLIS = 1200;

    private static final Set<Field.Level> OF_A_GPU =
            EnumSet.of(Field.Level.NONE, Field.Level.GPU, Field.Level.GPU_I, Field.Level.GPU_CI);

    Section run() throws IOException, InterruptedException {
        List<Field> fields = FieldCatalog.all().stream()
                .filter(field -> OF_A_GPU.contains(field.level()) && field.type() != Field.Type.BINARY)
                .toList();
        Path counters = Files.write(
                programs.newFile(),
                fields.stream()
                        .map(field -> field.name() + (field.isNumeric() ? ", gauge, -" : ", label, -"))
                        .toList());
        try (TrialAgent agent =
                new TrialAgent(programs, List.of("--source=" + source, "--collectors=" + counters, "--devices=g"))) {
            JsonNode state = agent.awaitSource();
            String detail = state.path("detail").asText();
            if (!state.path("up").asBoolean()) {
                // Every driver has NVML, but DCGM is a package of its own.
                boolean absent = source.equals("dcgm") && detail.startsWith("libdcgm is not on");
                return new Section(absent ? Section.Status.SKIPPED : Section.Status.PROBLEM, detail, List.of());
            }
            return compare(agent, fields, detail);
        }
    }

    private Section compare(TrialAgent agent, List<Field> fields, String library)
            throws IOException, InterruptedException {
        Map<Integer, Counterpart> counterparts = Counterpart.all();
        NvidiaSmi smi = new NvidiaSmi(programs, nvidiaSmi, counterparts.values());
        Comparison comparison = new Comparison(fields, counterparts);
        long end = System.nanoTime() + ENOUGH.toNanos();
        Map<String, Map<String, String>> before = smi.read();
        Set<String> served = new TreeSet<>();
        for (int round = 0; round < ROUNDS && (round == 0 || System.nanoTime() - end < 0); round++) {
            Thread.sleep(FRESH_MILLIS);
            Map<String, Map<String, String>> page = ServedPage.parse(agent.page());
            Map<String, Map<String, String>> after = smi.read();
            comparison.round(before, page, after);
            served.addAll(page.keySet());
            before = after;
        }
        Section compared = comparison.section();
        List<String> lines = new ArrayList<>();
        lines.add(library + ". With " + fields.size() + " fields asked for, the worker holds " + agent.workerMib()
                + " MiB. A field that neither side has is left out.");
        smi.xmlTrouble().ifPresent(why -> lines.add(why + ", so the fields that only it shows were not compared."));
        boolean sameGpus = served.equals(before.keySet());
        if (!sameGpus) {
            lines.add("The agent serves " + served + ", and nvidia-smi lists " + new TreeSet<>(before.keySet()) + ".");
        }
        lines.add("");
        lines.addAll(compared.lines());
        return sameGpus
                ? new Section(compared.status(), compared.summary(), lines)
                : new Section(Section.Status.PROBLEM, "the two list different GPUs; " + compared.summary(), lines);
    }
}
