package dev.gpuvitals.health.logcheck.internal;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * The different jobs that failed on one GPU within a day. A job is the hash of its name above its pid. A storm adds one
 * for each record, so this changes in place. One thread owns it.
 */
final class RecentJobs {
    static final int MAX_JOBS = 100;
    static final Duration WINDOW = Duration.ofDays(1);
    static final long NO_JOB = -1;

    private static final long WINDOW_MICROS = TimeUnit.MICROSECONDS.convert(WINDOW);
    private static final long SECOND = TimeUnit.SECONDS.toMicros(1);

    /** Processes of one name that fault this close together are one job's workers, or its tries. */
    private static final long RETRY = 10 * SECOND;

    private static final int PID_BITS = 30;
    private static final int MAX_DIGITS = 9;
    private static final int MAX_NAME = 15;
    private static final String BEFORE_CODE = "): ";
    private static final String BEFORE_PID = ", pid=";
    private static final String BEFORE_NAME = ", name=";

    /** Kubernetes ends the name of a controller's pod with five characters of this alphabet. */
    private static final Pattern GENERATED_SUFFIX = Pattern.compile("-[bcdfghjklmnpqrstvwxz24-9]{5}$");

    /** Pairs of a time in microseconds and a job, oldest first, with each job once. */
    private final long[] pairs;

    private int length;

    RecentJobs(List<Long> saved) {
        length = saved.size() / 2 * 2;
        pairs = new long[Math.max(length, 2 * MAX_JOBS) + 2];
        for (int i = 0; i < length; i++) {
            pairs[i] = saved.get(i);
        }
    }

    /** Of a record with {@code ): 31, pid=7, name=python,}. An old driver gives no name, and then each pid stands alone. */
    static long jobOf(String record) {
        for (int at = record.indexOf(')'); at >= 0; at = record.indexOf(')', at + 1)) {
            int code = at + BEFORE_CODE.length();
            int afterCode = afterDigits(record, code);
            int pid = afterCode + BEFORE_PID.length();
            int end = afterDigits(record, pid);
            if (record.startsWith(BEFORE_CODE, at)
                    && afterCode > code
                    && record.startsWith(BEFORE_PID, afterCode)
                    && end > pid
                    && end - pid <= MAX_DIGITS
                    && record.startsWith(",", end)) {
                String name = record.startsWith(BEFORE_NAME, end) ? name(record, end + BEFORE_NAME.length()) : "";
                return named(name.isEmpty() ? record.substring(pid, end).hashCode() : name.hashCode())
                        | Integer.parseInt(record, pid, end, 10);
            }
        }
        return NO_JOB;
    }

    /** Only a running agent knows who uses a GPU. A pod that restarts or is replaced is one job with many pids. */
    static long jobOf(List<String> users) {
        return named(users.stream()
                .map(user -> GENERATED_SUFFIX.matcher(user).replaceFirst(""))
                .distinct()
                .toList()
                .hashCode());
    }

    void add(long job, long micros) {
        if (length > 0 && pairs[length - 1] == job && micros - pairs[length - 2] < SECOND) {
            return;
        }
        int kept = 0;
        for (int i = 0; i < length; i += 2) {
            long time = pairs[i];
            long other = pairs[i + 1];
            boolean same = other >> PID_BITS == job >> PID_BITS && (other == job || micros - time < RETRY);
            if (!same && micros - time <= WINDOW_MICROS) {
                pairs[kept++] = time;
                pairs[kept++] = other;
            }
        }
        pairs[kept++] = micros;
        pairs[kept++] = job;
        length = Math.min(kept, 2 * MAX_JOBS);
        if (length < kept) {
            System.arraycopy(pairs, kept - length, pairs, 0, length);
        }
    }

    /** Moves every time by so many microseconds. */
    void shift(long micros) {
        for (int i = 0; i < length; i += 2) {
            pairs[i] += micros;
        }
    }

    int count() {
        return length / 2;
    }

    List<Long> entries() {
        return Arrays.stream(pairs, 0, length).boxed().toList();
    }

    private static long named(int hash) {
        return Integer.toUnsignedLong(hash) << PID_BITS;
    }

    private static String name(String record, int from) {
        int end = from;
        for (int count = 0; count < MAX_NAME && end < record.length() && record.charAt(end) != ','; count++) {
            end += Character.charCount(record.codePointAt(end));
        }
        return record.substring(from, end);
    }

    private static int afterDigits(String text, int from) {
        int at = from;
        while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
            at++;
        }
        return at;
    }
}
