package dev.gpuvitals.health.rpc.internal;

import java.nio.ByteBuffer;
import java.util.Map;

/** A frame that a client must act on, and the numbers by which RFC 9113 knows frames. */
sealed interface Http2Frame {
    /** The protocol's default, which every peer accepts and which we never raise. */
    int MAX_PAYLOAD_BYTES = 16_384;

    int DATA = 0;
    int HEADERS = 1;
    int RST_STREAM = 3;
    int SETTINGS = 4;
    int PUSH_PROMISE = 5;
    int PING = 6;
    int GOAWAY = 7;
    int WINDOW_UPDATE = 8;
    int CONTINUATION = 9;

    int END_STREAM = 0x1;
    int ACK = 0x1;
    int END_HEADERS = 0x4;
    int PADDED = 0x8;
    int PRIORITY = 0x20;

    short ENABLE_PUSH = 2;
    short INITIAL_WINDOW_SIZE = 4;

    /**
     * Part of a body.
     *
     * @param bytes valid until the next frame is read
     * @param windowBytes what it takes of the flow-control windows, which counts its padding
     */
    record Data(int stream, ByteBuffer bytes, int windowBytes, boolean last) implements Http2Frame {}

    /** A whole block of headers or trailers. Of a name that repeats, it has the last value. */
    record Headers(int stream, Map<String, String> fields, boolean last) implements Http2Frame {}

    record Reset(int stream, int error) implements Http2Frame {}

    /** The window is negative if these settings leave it as it was. No other setting binds this client. */
    record Settings(int initialWindow) implements Http2Frame {}

    record Ping(long token) implements Http2Frame {}

    record GoAway(int lastStream, int error) implements Http2Frame {}

    record WindowUpdate(int stream, int bytes) implements Http2Frame {}
}
