package dev.gpuvitals.exporter.pipe;

import java.io.IOException;

/** What came through the pipe is not the protocol. Nothing after it can be trusted. */
public final class GarbageException extends IOException {
    GarbageException(String what) {
        super(what);
    }
}
