package dev.gpuvitals.exporter.pipe;

/**
 * The layout of a frame, little-endian: a mark, the body's length, the body's CRC-32C, and the body, whose first byte
 * is its type. Both ends come from one build, so there is no version.
 */
final class Frame {
    static final int MARK = 0xf1a7_c0de;
    static final int HEADER_BYTES = 12;
    static final int MAX_BODY_BYTES = 1 << 20;

    /** Entity, field, kind, time and value. */
    static final int SAMPLE_BYTES = 2 + 2 + 1 + 8 + 8;

    static final byte SAMPLES = 1;
    static final byte FAST_SAMPLES = 2;
    static final byte EVENT = 3;
    static final byte HEARTBEAT = 4;
    static final byte GOODBYE = 5;

    /** Fast samples, after the time of their round on the monotonic clock, which both processes share. */
    static final byte HELD_SAMPLES = 6;

    /** Follows the samples that a request asked for. */
    static final byte ANSWER = 7;

    private Frame() {}
}
