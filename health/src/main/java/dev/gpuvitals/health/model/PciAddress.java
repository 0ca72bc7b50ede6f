package dev.gpuvitals.health.model;

import java.util.Comparator;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A PCI slot. It has no function digit, because Xid lines print none. */
public record PciAddress(int domain, int bus, int device) implements Comparable<PciAddress> {
    private static final Pattern FORM =
            Pattern.compile("(\\p{XDigit}{4,8}):(\\p{XDigit}{2}):(\\p{XDigit}{2})(?:\\.\\p{XDigit})?");
    private static final Comparator<PciAddress> ORDER = Comparator.comparingInt(PciAddress::domain)
            .thenComparingInt(PciAddress::bus)
            .thenComparingInt(PciAddress::device);

    /** Reads the kernel's {@code 0000:ca:00}, sysfs's {@code 0000:ca:00.0} and NVML's {@code 00000000:CA:00.0}. */
    public static Optional<PciAddress> parse(CharSequence text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(new PciAddress(
                HexFormat.fromHexDigits(parts.group(1)),
                HexFormat.fromHexDigits(parts.group(2)),
                HexFormat.fromHexDigits(parts.group(3))));
    }

    @Override
    public int compareTo(PciAddress other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return hex(domain, 4) + ":" + hex(bus, 2) + ":" + hex(device, 2);
    }

    /** JSON names the address of each record in a storm, and {@code String.format} takes a microsecond. */
    private static String hex(int number, int width) {
        String digits = Integer.toHexString(number);
        return digits.length() < width ? "0".repeat(width - digits.length()) + digits : digits;
    }
}
