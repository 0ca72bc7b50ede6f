package dev.gpuvitals.health.log.internal;

/** Reads the two prefixes that hold only a time since boot. It differs on each line, so no pattern is fast enough. */
final class BootTimes {
    private static final int FRACTION = 6;

    private BootTimes() {}

    /** Of dmesg's {@code [ 8812.311234] } or the device's {@code 4,910,8812311234,-;}; -1 for any other prefix. */
    static long micros(String prefix) {
        return prefix.startsWith("[") ? ofDmesg(prefix) : ofDevice(prefix);
    }

    private static long ofDmesg(String prefix) {
        int first = 1;
        while (prefix.startsWith(" ", first)) {
            first++;
        }
        int dot = afterDigits(prefix, first, 9, '.');
        int end = dot + 1 + FRACTION;
        if (dot < 0
                || afterDigits(prefix, dot + 1, FRACTION, ']') != end
                || prefix.length() != end + 2
                || !prefix.endsWith(" ")) {
            return -1;
        }
        return number(prefix, first, dot) * 1_000_000 + number(prefix, dot + 1, end);
    }

    private static long ofDevice(String prefix) {
        int priority = afterDigits(prefix, 0, 3, ',');
        int sequence = priority < 0 ? -1 : afterDigits(prefix, priority + 1, 18, ',');
        int time = sequence < 0 ? -1 : afterDigits(prefix, sequence + 1, 18, ',');
        return time > 0 && prefix.length() == time + 3 && prefix.endsWith("-;")
                ? number(prefix, sequence + 1, time)
                : -1;
    }

    /** The place of a sign that follows from one to so many digits, or -1. */
    private static int afterDigits(String text, int from, int most, char sign) {
        int at = from;
        while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
            at++;
        }
        return at > from && at - from <= most && at < text.length() && text.charAt(at) == sign ? at : -1;
    }

    private static long number(String text, int from, int to) {
        long value = 0;
        for (int at = from; at < to; at++) {
            value = value * 10 + text.charAt(at) - '0';
        }
        return value;
    }
}
