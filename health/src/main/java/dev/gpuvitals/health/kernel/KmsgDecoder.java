package dev.gpuvitals.health.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;

/** Turns the bytes of {@code /dev/kmsg} into events, leaving out those dealt with before. One thread owns it. */
final class KmsgDecoder {
    /** The device never returns a longer record; the rest of a longer line is dropped. */
    private static final int MAX_LINE = 8192;

    private final boolean drill;
    private final DriverMessages messages = new DriverMessages();
    private final byte[] line = new byte[MAX_LINE];
    private int length;
    private KmsgCursor cursor;
    private boolean replaying = true;
    private long previous = -1;
    private long lost;

    KmsgDecoder(KmsgCursor cursor, boolean drill) {
        this.cursor = cursor;
        this.drill = drill;
    }

    /** The log was opened again, and so starts at its oldest record. */
    void rewound() {
        replaying = true;
        previous = -1;
        length = 0;
    }

    /** Whatever comes from now on is new. */
    void reachedEnd() {
        replaying = false;
    }

    /** How many records the kernel overwrote before they were read. */
    long lost() {
        return lost;
    }

    /** The events in these bytes, which may end in the middle of a record. */
    List<KmsgEntry> decode(byte[] bytes, int count, boolean live) {
        List<KmsgEntry> entries = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            if (bytes[i] == '\n') {
                KmsgRecord.parse(new String(line, 0, length, UTF_8))
                        .filter(this::isNew)
                        .ifPresent(record -> messages.read(record.text())
                                .ifPresent(event -> entries.add(new KmsgEntry(event, record, live))));
                length = 0;
            } else if (length < MAX_LINE) {
                line[length++] = bytes[i];
            }
        }
        return entries;
    }

    private boolean isNew(KmsgRecord record) {
        if (previous >= 0 && record.sequence() > previous + 1) {
            lost += record.sequence() - previous - 1;
        }
        previous = record.sequence();
        if (replaying && cursor.covers(record)) {
            return false;
        }
        replaying = false;
        cursor = new KmsgCursor(record.sequence(), record.micros());
        return (drill || record.fromKernel())
                && (record.text().startsWith("NVRM: ") || record.text().contains("SXid"));
    }
}
