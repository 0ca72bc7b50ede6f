package dev.gpuvitals.exporter.recorder;

import dev.gpuvitals.exporter.sample.Entity;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * A recording's file: gzip, whose checksum catches damage, over big-endian numbers. They are the magic, the format
 * version, the moment in epoch milliseconds, the counted GPUs and the counted series. A series is its GPU, field and
 * length, and an offset and a value for each sample.
 */
final class RecordingFormat {
    private static final int MAGIC = 0x47565243; // GVRC
    private static final int VERSION = 1;
    private static final int MAX_SAMPLES = 1 << 20;

    private static final int MAX_SERIES = 1 << 16;

    private RecordingFormat() {}

    static byte[] encode(Recording recording) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new GZIPOutputStream(bytes)))) {
            out.writeInt(MAGIC);
            out.writeInt(VERSION);
            out.writeLong(recording.moment().toEpochMilli());
            out.writeByte(recording.gpus().size());
            for (Entity.Gpu gpu : recording.gpus()) {
                out.writeInt(gpu.id());
                out.writeUTF(gpu.uuid());
                out.writeUTF(gpu.pciBusId());
                out.writeUTF(gpu.model());
                out.writeInt(gpu.minor());
            }
            out.writeInt(recording.series().size());
            for (Recording.Series series : recording.series()) {
                out.writeInt(series.gpu());
                out.writeInt(series.field());
                out.writeInt(series.size());
                for (int sample = 0; sample < series.size(); sample++) {
                    out.writeInt(series.offsetMillis(sample));
                    out.writeDouble(series.value(sample));
                }
            }
        }
        return bytes.toByteArray();
    }

    static Recording decode(InputStream file) throws IOException {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new GZIPInputStream(file)))) {
            if (in.readInt() != MAGIC) {
                throw new IOException("not a recording");
            }
            int version = in.readInt();
            if (version != VERSION) {
                throw new IOException("format version " + version + " needs a later release");
            }
            Instant moment = Instant.ofEpochMilli(in.readLong());
            List<Entity.Gpu> gpus = new ArrayList<>();
            for (int left = in.readUnsignedByte(); left > 0; left--) {
                gpus.add(new Entity.Gpu(in.readInt(), in.readUTF(), in.readUTF(), in.readUTF(), in.readInt()));
            }
            List<Recording.Series> all = new ArrayList<>();
            int room = MAX_SAMPLES;
            int count = in.readInt();
            if (count < 0 || count > MAX_SERIES) {
                throw new IOException(count + " series");
            }
            for (int left = count; left > 0; left--) {
                Recording.Series series = readSeries(in, room);
                room -= series.size();
                all.add(series);
            }
            if (in.read() != -1) { // Reading to the end verifies the checksum.
                throw new IOException("data after the last series");
            }
            return new Recording(moment, gpus, all);
        }
    }

    private static Recording.Series readSeries(DataInputStream in, int room) throws IOException {
        int gpu = in.readInt();
        int field = in.readInt();
        int size = in.readInt();
        if (size < 1 || size > room) {
            throw new IOException("a series of " + size + " samples");
        }
        int[] offsets = new int[size];
        double[] values = new double[size];
        for (int sample = 0; sample < size; sample++) {
            offsets[sample] = in.readInt();
            values[sample] = in.readDouble();
        }
        return new Recording.Series(gpu, field, offsets, values);
    }
}
