package dev.gpuvitals.health.runtime.config;

import java.util.EnumSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ranges of containerd releases that read one config differently, from the source of each release. */
public enum Dialect {
    V1_6("1.6.0"),
    /** Relative globs start at the importing file. */
    V1_6_29("1.6.29"),
    /** A config version above 2 is fatal. */
    V1_6_32("1.6.32"),
    /** CDI exists, and is off. */
    V1_7("1.7.0"),
    V1_7_16("1.7.16"),
    V1_7_17("1.7.17"),
    /** Files are merged key by key, and then migrated together. CDI is on. */
    V2_0("2.0.0"),
    /** Each file is migrated before the merge, and no drop-in may have a higher version than the root file. */
    V2_3("2.3.0"),
    /** A drop-in may have a higher version again. CDI is always on, and {@code enable_cdi} is gone. */
    V2_4("2.4.0");

    private static final Pattern VERSION = Pattern.compile("(\\d{1,3})(?:\\.(\\d{1,3})(?:\\.(\\d{1,3}))?)?");

    private final String first;

    Dialect(String first) {
        this.first = first;
    }

    /** Those that a version such as {@code v1.7.23-k3s2} or {@code 1.6} may be; all for a text with no number. */
    public static List<Dialect> of(String version) {
        Matcher parts = VERSION.matcher(version);
        if (!parts.find()) {
            return List.of(values());
        }
        return List.copyOf(EnumSet.range(at(rank(parts, 0)), at(rank(parts, 999))));
    }

    boolean isV2() {
        return compareTo(V2_0) >= 0;
    }

    boolean migratesEachFile() {
        return compareTo(V2_3) >= 0;
    }

    boolean hasCdi() {
        return compareTo(V1_7) >= 0;
    }

    boolean alwaysUsesCdi() {
        return compareTo(V2_4) >= 0;
    }

    boolean globsFromWorkingFolder() {
        return this == V1_6 || this == V1_7;
    }

    /** The config version that it works in. */
    int nativeVersion() {
        return migratesEachFile() ? 4 : isV2() ? 3 : 2;
    }

    boolean refusesHigherVersions() {
        return this == V1_6_32 || compareTo(V1_7_17) >= 0;
    }

    private static Dialect at(int rank) {
        Dialect found = V1_6;
        for (Dialect dialect : values()) {
            Matcher parts = VERSION.matcher(dialect.first);
            if (parts.matches() && rank(parts, 0) <= rank) {
                found = dialect;
            }
        }
        return found;
    }

    private static int rank(Matcher parts, int ifAbsent) {
        int rank = 0;
        for (int group = 1; group <= 3; group++) {
            rank = rank * 1000 + (parts.group(group) == null ? ifAbsent : Integer.parseInt(parts.group(group)));
        }
        return rank;
    }
}
