package dev.gpuvitals.bindings.dcgm;

import dev.gpuvitals.bindings.dcgm.raw.LibDcgm;
import java.util.concurrent.ThreadLocalRandom;

/** A library and a handle, with the chores that every call shares. */
record Session(LibDcgm lib, long handle) {
    static final int OK = 0;
    static final int BAD_PARAMETER = -1;
    static final int TIMEOUT = -11;
    static final int VERSION_MISMATCH = -12;
    static final int CONNECTION_NOT_VALID = -21;

    /** DCGM documents 128, and refuses it. */
    static final int MAX_FIELDS = 127;

    /** A call that needs a field group. */
    interface FieldGroupCall {
        int call(long fieldGroup);
    }

    static void check(LibDcgm lib, String call, int code) throws DcgmException {
        if (code != OK) {
            throw new DcgmException(
                    DcgmException.Kind.of(code), call + ": " + lib.errorString(code) + " (" + code + ")");
        }
    }

    void check(String call, int code) throws DcgmException {
        check(lib, call, code);
    }

    /** Whether a call worked; false if this DCGM lacks what it asks for. */
    boolean supported(String call, int code) throws DcgmException {
        if (DcgmException.Kind.of(code) == DcgmException.Kind.UNSUPPORTED) {
            return false;
        }
        check(call, code);
        return true;
    }

    /**
     * Makes a call with a field group that lasts no longer, and returns the first code that is not OK. All clients of an
     * engine share 61 field groups and their names, and a watch outlives its group.
     */
    int withFieldGroup(int[] fields, FieldGroupCall call) {
        short[] ids = new short[fields.length];
        for (int i = 0; i < ids.length; i++) {
            ids[i] = (short) fields[i];
        }
        long[] fieldGroup = {0};
        int created = lib.dcgmFieldGroupCreate(handle, ids.length, ids, uniqueName(), fieldGroup);
        if (created != OK) {
            return created;
        }
        int code = call.call(fieldGroup[0]);
        if (code != TIMEOUT) {
            lib.dcgmFieldGroupDestroy(handle, fieldGroup[0]);
        }
        return code;
    }

    private static String uniqueName() {
        return "gpu-vitals-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    }
}
