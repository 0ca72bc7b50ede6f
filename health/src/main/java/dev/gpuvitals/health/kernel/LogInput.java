package dev.gpuvitals.health.kernel;

import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Map;
import java.util.zip.GZIPInputStream;

/** Opens a saved log as UTF-8 bytes, whatever wrapping it came in. */
final class LogInput {
    private static final int BUFFER = 64 << 10;

    /** Formats by their first bytes in hex, each with the program that unpacks it. */
    private static final Map<String, String> PACKED = Map.of(
            "fd377a585a00", "xzcat",
            "28b52ffd", "zstdcat",
            "425a6839", "bzcat",
            "04224d18", "lz4cat",
            "504b0304", "unzip -p",
            "4c504b5348485248", "journalctl -k --file");

    private LogInput() {}

    static InputStream open(InputStream raw) throws IOException {
        InputStream in = new BufferedInputStream(raw, BUFFER);
        if (magic(in).startsWith("1f8b")) {
            in = new BufferedInputStream(new GZIPInputStream(new Patient(in), BUFFER), BUFFER);
        }
        String magic = magic(in);
        for (Map.Entry<String, String> format : PACKED.entrySet()) {
            if (magic.startsWith(format.getKey())) {
                throw new IOException("it is not text; use `" + format.getValue() + " FILE | gpu-vitals explain -`");
            }
        }
        if (magic.startsWith("1f8b")) {
            throw new IOException("it is gzipped twice; use `zcat FILE | gpu-vitals explain -`");
        }
        if (magic.startsWith("efbbbf")) {
            in.skipNBytes(3);
        }
        // PowerShell's redirection writes UTF-16.
        return magic.startsWith("fffe") || magic.startsWith("feff")
                ? new Narrowed(new InputStreamReader(in, StandardCharsets.UTF_16))
                : in;
    }

    private static String magic(InputStream in) throws IOException {
        in.mark(8);
        byte[] first = in.readNBytes(8);
        in.reset();
        return HexFormat.of().formatHex(first);
    }

    /** Java looks for the next member of joined gzip files only if bytes are "available", which a pipe may deny. */
    private static final class Patient extends FilterInputStream {
        Patient(InputStream in) {
            super(in);
        }

        @Override
        public int available() {
            return 1;
        }
    }

    /** Characters as ASCII bytes, which is all that the driver prints. */
    private static final class Narrowed extends InputStream {
        private final Reader text;
        private final char[] chars = new char[BUFFER];

        Narrowed(Reader text) {
            this.text = text;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0];
        }

        @Override
        public int read(byte[] bytes, int from, int length) throws IOException {
            int count = text.read(chars, 0, Math.min(length, chars.length));
            for (int i = 0; i < count; i++) {
                bytes[from + i] = (byte) (chars[i] < 0x80 ? chars[i] : '?');
            }
            return count;
        }
    }
}
