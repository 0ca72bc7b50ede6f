package dev.gpuvitals.bindings.nvml;

import dev.gpuvitals.bindings.nvml.raw.NvmlAbi;
import dev.gpuvitals.bindings.nvml.raw.NvmlFunctions;

/** A request failed. The message is one line, fit for an operator. */
public final class NvmlException extends Exception {
    private final Status status;

    NvmlException(Status status, String message) {
        super(message);
        this.status = status;
    }

    static void check(int code, String action) throws NvmlException {
        if (code != NvmlAbi.SUCCESS) {
            throw new NvmlException(
                    Status.of(code), "NVML cannot " + action + ": " + NvmlFunctions.nvmlErrorString(code));
        }
    }

    public Status status() {
        return status;
    }
}
