package dev.gpuvitals.health.input.internal;

import java.io.IOException;
import java.io.InputStream;

/** A stream that is defined by its read of many bytes, which must wait for at least one. */
public abstract class BulkInput extends InputStream {
    @Override
    public abstract int read(byte[] into, int offset, int length) throws IOException;

    @Override
    public final int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }
}
