package dev.gpuvitals.health.rpc.internal;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;

/** A call that the server, or the way to it, failed. The message may quote the server, so escape it for display. */
public final class GrpcException extends IOException {
    private final Code code;

    GrpcException(Code code, String message) {
        super(message);
        this.code = code;
    }

    GrpcException(Code code, IOException cause) {
        super(cause.getMessage(), cause);
        this.code = code;
    }

    /** Gives the status of a connection's failure. An interrupt has none, since it says nothing about the server. */
    static IOException of(IOException failure) {
        if (failure instanceof GrpcException) {
            return failure;
        } else if (Thread.currentThread().isInterrupted()) {
            return new InterruptedIOException("the call was interrupted");
        } else if (failure instanceof SocketTimeoutException) {
            return new GrpcException(Code.DEADLINE_EXCEEDED, "no answer before the deadline");
        }
        return new GrpcException(failure instanceof ProtocolException ? Code.INTERNAL : Code.UNAVAILABLE, failure);
    }

    public Code code() {
        return code;
    }

    /** gRPC's status codes, in the order of their numbers, and the mappings that its specification gives. */
    public enum Code {
        OK,
        CANCELLED,
        UNKNOWN,
        INVALID_ARGUMENT,
        DEADLINE_EXCEEDED,
        NOT_FOUND,
        ALREADY_EXISTS,
        PERMISSION_DENIED,
        RESOURCE_EXHAUSTED,
        FAILED_PRECONDITION,
        ABORTED,
        OUT_OF_RANGE,
        UNIMPLEMENTED,
        INTERNAL,
        UNAVAILABLE,
        DATA_LOSS,
        UNAUTHENTICATED;

        @SuppressWarnings("EnumOrdinal") // The protocol fixes the order.
        public int number() {
            return ordinal();
        }

        static Code ofNumber(String number) {
            for (Code code : values()) {
                if (Integer.toString(code.number()).equals(number)) {
                    return code;
                }
            }
            return UNKNOWN;
        }

        static Code ofHttpStatus(String status) {
            return switch (status) {
                case "400" -> INTERNAL;
                case "401" -> UNAUTHENTICATED;
                case "403" -> PERMISSION_DENIED;
                case "404" -> UNIMPLEMENTED;
                case "429", "502", "503", "504" -> UNAVAILABLE;
                default -> UNKNOWN;
            };
        }

        static Code ofReset(int error) {
            return switch (error) {
                case 0x7 -> UNAVAILABLE; // REFUSED_STREAM
                case 0x8 -> CANCELLED; // CANCEL
                case 0xb -> RESOURCE_EXHAUSTED; // ENHANCE_YOUR_CALM
                case 0xc -> PERMISSION_DENIED; // INADEQUATE_SECURITY
                default -> INTERNAL;
            };
        }
    }
}
