package dev.gpuvitals.health.kernel;

import dev.gpuvitals.health.model.PciAddress;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One record of the kernel log that matters.
 *
 * @param code of an Xid or SXid, else {@link #NO_CODE}
 * @param text the record on one line; empty for an Xid that DCGM or NVML reported, since they give only the code
 */
public record KernelEvent(Kind kind, int code, @Nullable PciAddress pci, String text) {
    public static final int NO_CODE = -1;

    /** An Xid known only by its code. */
    public static KernelEvent xid(PciAddress gpu, int code) {
        return new KernelEvent(Kind.XID, code, gpu, "");
    }

    /** The kinds of record. */
    public enum Kind {
        XID,
        SXID,
        FALLEN_OFF_BUS,
        INIT_FAILED,
        API_MISMATCH,
        MODULE_LOAD;

        /** The spelling in JSON. */
        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }
}
