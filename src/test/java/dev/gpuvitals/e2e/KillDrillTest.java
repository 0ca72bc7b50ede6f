package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.e2e.DrillNode.Fault;
import dev.gpuvitals.health.journal.Journal;
import dev.gpuvitals.health.testing.ChildProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code kill -9} at seeded moments: while the agent starts, and while it takes in a new fault and saves it. */
class KillDrillTest {
    @TempDir
    Path folder;

    @Test
    void noKillLosesAFaultOrCountsOneTwice() throws Exception {
        Random random = Drills.random();
        int kills = Drills.times(4, 200);
        List<Fault> faults = new ArrayList<>();
        try (DrillNode node = new DrillNode(folder)) {
            Fault onlyInTheJournal = node.logFault();
            faults.add(onlyInTheJournal);
            long began = System.nanoTime();
            try (Agent agent = node.start()) {
                DrillNode.awaitSaved(agent, node.state, onlyInTheJournal);
            }
            long startNanos = System.nanoTime() - began;
            node.forgetLog();

            int beforeTheSave = 0;
            for (int kill = 0; kill < kills; kill += 2) {
                faults.add(node.logFault());
                try (ChildProcess starting = node.launch()) {
                    TimeUnit.NANOSECONDS.sleep((long) (random.nextDouble() * startNanos));
                    assertThat(starting.handle().isAlive()).as(starting::log).isTrue();
                }
                began = System.nanoTime();
                try (Agent agent = node.start()) {
                    try (Sentry sentry = new Sentry(agent, List.of(onlyInTheJournal), Duration.ofMillis(200))) {
                        sentry.expect(faults.get(faults.size() - 1));
                    }
                    startNanos = System.nanoTime() - began;
                    faults.add(node.logFault());
                    TimeUnit.MILLISECONDS.sleep(random.nextInt(150));
                    agent.process().handle().destroyForcibly();
                }
                beforeTheSave += Journal.readIncidents(node.state).size() < faults.size() ? 1 : 0;
            }

            try (Agent agent = node.start();
                    Sentry sentry = new Sentry(agent)) {
                faults.forEach(sentry::expect);
                sentry.awaitRecovery();
                assertThat(Web.json(agent.port(), "/api/v1/incidents").path("incidents"))
                        .hasSameSizeAs(faults)
                        .noneMatch(incident -> incident.hasNonNull("closed"))
                        .noneMatch(incident -> incident.toString().contains("first of"));
            }
            assertThat(node.state).isDirectoryNotContaining("glob:**damaged*");
            Drills.report(
                    "kill",
                    kills + " kills, " + faults.size() + " faults; " + beforeTheSave + " kills came before the save");
        }
    }
}
