package dev.gpuvitals.health.log.internal;

import static dev.gpuvitals.health.log.internal.HostLogsRig.rule;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.rule.internal.Log;
import dev.gpuvitals.health.rule.internal.LogPattern;
import dev.gpuvitals.health.rule.internal.LogRule;
import dev.gpuvitals.health.thread.internal.LoopHealth;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class FileLogTest {
    private static final String PATH = "/var/log/app.log";
    private static final Log APP = new Log(Log.Kind.FILE, PATH, null);
    private static final LogRule FAILED = rule("failed", APP, "failed");
    private static final LogRule ALSO = rule("also", APP, "failed");

    /** As node-problem-detector's kernel-monitor-filelog.json describes kern.log. */
    private static final Log KERN =
            new Log(Log.Kind.FILE, PATH, new Log.LineFormat("kernel: \\[.*\\] (.*)", "^.{15}", "Jan _2 15:04:05"));

    private HostLogsRig rig;

    @BeforeEach
    void layOut(@TempDir Path root) {
        rig = new HostLogsRig(root);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void aFileMayAppearLateAndALineCountsOnceItIsWhole() throws IOException {
        rig.follow(FAILED);
        assertThat(rig.status(APP)).isEqualTo(LogStatus.absent(PATH + " does not exist"));

        rig.append(PATH, "failed 1\nfine\nfailed in pa");
        rig.expect(FAILED, "failed 1");
        rig.append(PATH, "rts\n");

        rig.expect(FAILED, "failed 1", "failed in parts");
        assertThat(rig.status(APP)).isEqualTo(LogStatus.FOLLOWING);
        assertThat(rig.matches.get(1).live()).isTrue();
    }

    @Test
    void aProgramMayGoOnWritingToItsRenamedLog() throws IOException {
        Path file = rig.append(PATH, "failed 1\n");
        rig.follow(FAILED);

        Files.move(file, file.resolveSibling("app.old"));
        rig.append(PATH, "failed 2\n");
        rig.expect(FAILED, "failed 1", "failed 2");
        rig.append("/var/log/app.old", "failed 3\n");

        rig.expect(FAILED, "failed 1", "failed 2", "failed 3");
    }

    @Test
    void aWriterThatDoesNotAppendLeavesAHoleAfterTruncation() throws IOException {
        Path file = rig.append(PATH, "failed 1\n");
        rig.follow(FAILED);
        rig.stop();

        Files.writeString(file, "\0".repeat(200_000) + "failed 2\n");
        rig.follow(FAILED);

        rig.expect(FAILED, "failed 2");
    }

    @Test
    void aReloadGivesThePastToTheNewRuleAlone() throws IOException {
        rig.append(PATH, "failed 1\n");
        rig.follow(FAILED);
        rig.follow(FAILED, ALSO);
        rig.expect(ALSO, "failed 1");
        rig.append(PATH, "failed 2\n");

        rig.expect(ALSO, "failed 1", "failed 2");
        rig.expect(FAILED, "failed 1", "failed 2");
    }

    @Test
    void aRecordOfSeveralLinesSurvivesARestartInItsMiddle() throws IOException {
        LogRule trace = rule("trace", APP, LogPattern.of("panic\\nat main", 2), null);
        rig.append(PATH, stamp(0) + " start\npanic\n");
        rig.follow(trace);
        rig.stop();

        rig.append(PATH, "at main\n");
        rig.follow(trace);

        rig.expect(trace, "panic at main");
    }

    @Test
    void linesOfAnEarlierBootOrBeforeTheLookbackDoNotCount() throws IOException {
        LogRule recent = rule("recent", APP, LogPattern.of("failed", 1), Duration.ofMinutes(5));
        rig.append(PATH, stamp(7200) + " failed before the boot\n\tfailed in its trace\n");
        rig.append(PATH, stamp(1800) + " failed long ago\n" + stamp(60) + " lately\n\tfailed in its trace\n");
        rig.append(PATH, stamp(0) + " fine\n");

        rig.follow(FAILED, recent);

        rig.expect(FAILED, stamp(1800) + " failed long ago", "failed in its trace");
        rig.expect(recent, "failed in its trace");
        assertThat(rig.matches.get(0).at().wall()).isEqualTo(stamp(1800));
    }

    @Test
    void aFileThatWasLastWrittenBeforeTheBootHoldsNothingOfIt() throws IOException {
        Files.setLastModifiedTime(rig.append(PATH, "failed 1\nfailed 2\n"), FileTime.from(stamp(7200)));
        rig.follow(FAILED);
        rig.append(PATH, "failed 3\n");

        rig.expect(FAILED, "failed 3");
    }

    @Test
    void aFormatGivesTheMessageAndATimeInTheHostsZone() throws IOException {
        Files.createSymbolicLink(
                Files.createDirectory(rig.root.resolve("etc")).resolve("localtime"),
                Path.of("../usr/share/zoneinfo/Pacific/Honolulu"));
        DateTimeFormatter syslog =
                DateTimeFormatter.ofPattern("MMM ppd HH:mm:ss", Locale.US).withZone(ZoneId.of("Pacific/Honolulu"));
        LogRule hung = rule("hung", KERN, LogPattern.of("^hung", 1), Duration.ofMinutes(5));
        rig.append(PATH, syslog.format(stamp(600)) + " node kernel: [1.0] hung long ago\n");
        rig.append(PATH, "with no time at all node kernel: [2.0] hung undated\n");
        rig.append(PATH, syslog.format(stamp(70)) + " node app: hung elsewhere\n");
        rig.append(PATH, syslog.format(stamp(60)) + " node kernel: [3.0] hung lately\n");

        rig.follow(hung);

        rig.expect(hung, "hung lately");
        assertThat(rig.matches.get(0).at().wall()).isEqualTo(stamp(60));
    }

    @Test
    void oneLookTakesTheRotatedFileAndALastLineWithoutItsEnd() throws IOException {
        Files.setLastModifiedTime(rig.append(PATH + ".1", stamp(99) + " failed 1\n"), FileTime.from(stamp(99)));
        rig.append(PATH, "\uFEFF" + stamp(9) + " failed 2\r\n" + stamp(8) + " failed 3");

        for (Observation.Mode mode : List.of(Observation.Mode.ONCE, Observation.Mode.OFFLINE)) {
            rig.mode = mode;
            rig.follow(FAILED);

            assertThat(rig.texts(FAILED))
                    .containsExactly(stamp(99) + " failed 1", stamp(9) + " failed 2", stamp(8) + " failed 3");
            rig.stop();
            rig.forgetPositions();
        }
    }

    @Test
    void whatIsNoFileSaysSoAndIsReadOnceItIsOne() throws IOException {
        Path folder = Files.createDirectories(rig.root.resolve(PATH.substring(1)));
        rig.follow(FAILED);
        assertThat(rig.status(APP)).isEqualTo(LogStatus.unreadable(PATH + ": not a regular file"));

        Files.delete(folder);
        rig.append(PATH, "failed 1\n");

        rig.expect(FAILED, "failed 1");
        rig.eventually(() -> assertThat(rig.status(APP)).isEqualTo(LogStatus.FOLLOWING));
    }

    @Test
    void aLinkIsFollowedInsideTheHostRoot() throws IOException {
        rig.append("/data/real.log", "failed inside\n");
        Files.createSymbolicLink(
                Files.createDirectories(rig.root.resolve("var/log")).resolve("app.log"),
                Path.of("../../../../data/real.log"));

        rig.follow(FAILED);

        rig.expect(FAILED, "failed inside");
    }

    @Test
    void aFloodOfLongMatchesWaitsForTheConsumerAndAStopLosesNothing() throws IOException {
        LogRule whole = rule("whole", APP, "failed (?P<number>\\d+) (?P<name>.*)");
        rig.append(PATH, "");
        rig.follow(whole);
        rig.append(
                PATH,
                IntStream.range(0, 600)
                        .mapToObj(i -> "failed " + i + " " + "x".repeat(10_000) + "\n")
                        .collect(Collectors.joining()));
        rig.eventually(() -> assertThat(rig.matches).isNotEmpty());
        int had = rig.matches.size();
        assertThat(had).isLessThan(250);
        rig.stop();

        rig.follow(whole);

        assertThat(rig.matches)
                .extracting(match -> Integer.valueOf(match.groups().getOrDefault("number", "")))
                .isEqualTo(IntStream.range(had, 600).boxed().toList());
    }

    @Test
    void aThreadRunsOnlyWhileARuleReadsItsLog() {
        rig.follow();
        assertThat(rig.threads.health()).isEmpty();
        rig.follow(FAILED, ALSO);
        assertThat(rig.threads.health()).extracting(LoopHealth::name).containsExactly("log-files");
        rig.follow();
        assertThat(rig.threads.health()).isEmpty();
    }

    private Instant stamp(int secondsAgo) {
        return rig.now.wall().minusSeconds(secondsAgo).truncatedTo(ChronoUnit.SECONDS);
    }
}
