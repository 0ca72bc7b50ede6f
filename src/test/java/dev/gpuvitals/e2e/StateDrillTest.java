package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.e2e.DrillNode.Fault;
import dev.gpuvitals.health.journal.Journal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The state folder is read-only, full, shared or cut short. */
class StateDrillTest {
    @TempDir
    Path folder;

    @Test
    void catchesUpWhenAReadOnlyOrFullDiskCanBeWrittenAgain() throws IOException {
        try (DrillNode node = new DrillNode(folder);
                PrivateDisk disk = new PrivateDisk(folder.resolve("disk"))) {
            Path state = disk.path().resolve("state");
            disk.remount("ro");
            try (Agent agent = node.start("--state-dir=" + state);
                    Sentry sentry = new Sentry(agent)) {
                Fault whileReadOnly = sentry.expect(node.logFault());
                assertThat(agent.log()).contains("Read-only file system");
                disk.remount("rw");
                DrillNode.awaitSaved(agent, state, whileReadOnly);
                awaitControl(agent, state);

                disk.fill();
                Fault whileFull = sentry.expect(node.logFault());
                agent.eventually(() -> assertThat(agent.log()).contains("No space left on device"));
                assertThat(Journal.readIncidents(state)).hasSize(1);
                disk.free();
                DrillNode.awaitSaved(agent, state, whileFull);
                sentry.awaitRecovery();
            }
        }
    }

    @Test
    void aSecondAgentWritesNothingUntilTheFirstHasGone() throws IOException {
        try (DrillNode node = new DrillNode(folder);
                Agent first = node.start()) {
            Fault earlier = node.logFault();
            DrillNode.awaitSaved(first, node.state, earlier);
            node.forgetLog();

            try (Agent second = node.start();
                    Sentry sentry = new Sentry(second, List.of(earlier), Duration.ofMillis(200))) {
                assertThat(second.log()).contains("another agent holds its lock");
                first.process().signal("STOP");
                byte[] before = Files.readAllBytes(node.state.resolve("journal"));
                Fault later = sentry.expect(node.logFault());
                sentry.awaitRecovery();
                assertThat(node.state.resolve("journal")).hasBinaryContent(before);

                first.process().signal("KILL");
                DrillNode.awaitSaved(second, node.state, later);
                awaitControl(second, node.state);
                assertThat(Journal.readIncidents(node.state)).hasSize(2);
            }
        }
    }

    @Test
    void aJournalCutShortIsKeptAsideAndTheLogMakesUpForIt() throws IOException {
        try (DrillNode node = new DrillNode(folder)) {
            List<Fault> faults = List.of(node.logFault(), node.logFault());
            try (Agent agent = node.start()) {
                DrillNode.awaitSaved(agent, node.state, faults.get(1));
                assertThat(agent.stop()).isZero();
            }
            Path journal = node.state.resolve("journal");
            byte[] whole = Files.readAllBytes(journal);
            Random random = Drills.random();
            int cuts = Drills.times(2, 30);

            for (int cut = 1; cut <= cuts; cut++) {
                byte[] damaged = Arrays.copyOf(whole, cut == 1 ? 0 : random.nextInt(whole.length - 1));
                Files.delete(journal);
                Files.write(journal, damaged);
                try (Agent agent = node.start();
                        Sentry sentry = new Sentry(agent)) {
                    faults.forEach(sentry::expect);
                    sentry.awaitRecovery();
                    agent.eventually(() -> assertThat(journal).content().contains("\"type\":\"end\""));
                }
                assertThat(node.state.resolve("journal.damaged-" + cut)).hasBinaryContent(damaged);
            }
            Drills.report("truncation", cuts + " cuts of a journal of " + whole.length + " bytes");
        }
    }

    private static void awaitControl(Agent agent, Path state) {
        agent.eventually(() -> assertThat(agent.log()).contains("State is kept in " + state));
        assertThat(Agent.run("resume", "--state-dir=" + state).orFail()).contains("not paused");
    }
}
