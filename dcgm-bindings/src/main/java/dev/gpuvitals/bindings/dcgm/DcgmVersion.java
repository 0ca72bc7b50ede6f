package dev.gpuvitals.bindings.dcgm;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A release of DCGM. */
public record DcgmVersion(int major, int minor, int patch) {
    private static final Pattern BUILD_INFO =
            Pattern.compile("(?:^|;)version:(\\d{1,4})\\.(\\d{1,4})(?:\\.(\\d{1,4}))?");

    /** Reads DCGM's {@code key:value;} build information. */
    static DcgmVersion parse(String buildInfo) throws DcgmException {
        Matcher found = BUILD_INFO.matcher(buildInfo);
        if (!found.find()) {
            throw new DcgmException(DcgmException.Kind.UNSUPPORTED, "DCGM names no version in '" + buildInfo + "'");
        }
        return new DcgmVersion(
                Integer.parseInt(found.group(1)),
                Integer.parseInt(found.group(2)),
                found.group(3) == null ? 0 : Integer.parseInt(found.group(3)));
    }

    public boolean isAtLeast(int otherMajor, int otherMinor) {
        return major > otherMajor || (major == otherMajor && minor >= otherMinor);
    }

    @Override
    public String toString() {
        return major + "." + minor + "." + patch;
    }
}
