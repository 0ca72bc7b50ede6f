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
        return String.format("%04x:%02x:%02x", domain, bus, device);
    }
}
