package dev.gpuvitals.bindings.dcgm;

/** A call into libdcgm failed. The message names the call and gives DCGM's own words. */
public final class DcgmException extends Exception {
    private final Kind kind;

    /** What a caller can do about it. */
    public enum Kind {
        /** libdcgm could not be loaded. */
        NO_LIBRARY,
        /** nv-hostengine is gone or silent. The connection never recovers; make a new one. */
        DISCONNECTED,
        /** This release, module set or hardware does not have it. */
        UNSUPPORTED,
        NOT_PERMITTED,
        OTHER;

        static Kind of(int code) {
            return switch (code) {
                case Session.TIMEOUT, Session.CONNECTION_NOT_VALID -> DISCONNECTED;
                // Not supported, struct version, unknown field, function, GPU, module, profiling, driver too old.
                case -6, -12, -13, -20, -22, -33, -36, -44 -> UNSUPPORTED;
                // No permission, requires root.
                case -17, -29 -> NOT_PERMITTED;
                default -> OTHER;
            };
        }
    }

    DcgmException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    /** For a caller that can do without the call's result, though not without the engine. */
    public void rethrowIfDisconnected() throws DcgmException {
        if (kind == Kind.DISCONNECTED) {
            throw this;
        }
    }
}
