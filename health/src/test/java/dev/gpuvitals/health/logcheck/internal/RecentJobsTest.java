package dev.gpuvitals.health.logcheck.internal;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class RecentJobsTest {
    private static final Pattern PROCESS = Pattern.compile("\\): \\d+, pid=(\\d{1,9}),(?: name=([^,]{1,15}))?");
    private static final long SECOND = TimeUnit.SECONDS.toMicros(1);

    /** For each part of a record, its usual form and then others. */
    private static final List<List<String>> PARTS = List.of(
            List.of("NVRM: Xid (PCI:0000:1b:00", "", "f(x) ", "): 1, pid="),
            List.of("): ", "):", ")", "] "),
            List.of("31", "", "1234567890123", "3x", "\u0663"),
            List.of(", pid=", ",pid=", ", pid='"),
            List.of("4711", "", "007", "999999999", "1234567890", "-1"),
            List.of(",", "", " ,"),
            List.of(" name=", "", " name", "name="),
            List.of("python", "", "a_name_of_more_than_15", "x\uD83D\uDE00".repeat(9), "a\nb", "): 13, pid=5,"),
            List.of(", Ch 00000008", "", ","));

    @Test
    void readsTheProcessAsItsPatternDoes() {
        Random random = new Random(1);
        int found = 0;
        for (int round = 0; round < 20_000; round++) {
            StringBuilder record = new StringBuilder();
            for (int copies = 1 + random.nextInt(2); copies > 0; copies--) {
                PARTS.forEach(
                        forms -> record.append(forms.get(random.nextInt(3) == 0 ? random.nextInt(forms.size()) : 0)));
            }
            Matcher process = PROCESS.matcher(record);
            long expected = RecentJobs.NO_JOB;
            if (process.find()) {
                String name = requireNonNullElse(process.group(2), process.group(1));
                expected = Integer.toUnsignedLong(name.hashCode()) << 30 | Long.parseLong(process.group(1));
                found++;
            }
            assertThat(RecentJobs.jobOf(record.toString())).as("%s", record).isEqualTo(expected);
        }
        assertThat(found).isBetween(5_000, 15_000);
    }

    @Test
    void keepsTheNewestJobsOfADayAndGoesOnFromItsEntries() {
        RecentJobs jobs = new RecentJobs(List.of());
        for (int pid = 1; pid <= 150; pid++) {
            jobs.add(pid, pid * 20L * SECOND);
        }
        assertThat(jobs.entries()).hasSize(200).startsWith(51 * 20 * SECOND, 51L);

        RecentJobs restored = new RecentJobs(jobs.entries());
        long dayAfterTheLast = (150 * 20 + 86_400) * SECOND;
        restored.add(151, dayAfterTheLast);
        assertThat(restored.entries()).containsExactly(150 * 20 * SECOND, 150L, dayAfterTheLast, 151L);
    }
}
