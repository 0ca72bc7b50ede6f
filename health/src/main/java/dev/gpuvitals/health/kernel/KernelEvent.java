package dev.gpuvitals.health.kernel;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.model.PciAddress;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One record of the kernel log that matters.
 *
 * @param code of an Xid or SXid, else {@link #NO_CODE}
 * @param text the record on one line; empty for an Xid that DCGM or NVML reported, since they give only the code
 */
public record KernelEvent(Kind kind, int code, @Nullable PciAddress pci, String text) {
    public static final int NO_CODE = -1;

    private static final Map<String, Kind> KINDS =
            Arrays.stream(Kind.values()).collect(Collectors.toMap(Kind::label, kind -> kind));

    /** An Xid known only by its code. */
    public static KernelEvent xid(PciAddress gpu, int code) {
        return new KernelEvent(Kind.XID, code, gpu, "");
    }

    /**
     * What a rule has matched.
     *
     * @param kind as {@link Kind#label} spells it
     * @param groups the pattern's {@code code} and {@code pci}, where it has them
     */
    public static KernelEvent of(String kind, Map<String, String> groups, String text) {
        String code = groups.get("code");
        String pci = groups.get("pci");
        return new KernelEvent(
                requireNonNull(KINDS.get(kind)),
                code == null ? NO_CODE : Integer.parseInt(code),
                pci == null ? null : address(pci),
                text);
    }

    /** The row's pattern has checked the form, and a storm brings too many records to match it twice. */
    private static PciAddress address(String pci) {
        int bus = pci.indexOf(':') + 1;
        return new PciAddress(
                HexFormat.fromHexDigits(pci, 0, bus - 1),
                HexFormat.fromHexDigits(pci, bus, bus + 2),
                HexFormat.fromHexDigits(pci, bus + 3, bus + 5));
    }

    /** The kinds of record. */
    public enum Kind {
        XID,
        SXID,
        FALLEN_OFF_BUS,
        INIT_FAILED,
        API_MISMATCH,
        MODULE_LOAD;

        private final String label = name().toLowerCase(Locale.ROOT).replace('_', '-');

        /** The spelling in JSON. */
        public String label() {
            return label;
        }
    }
}
