package dev.gpuvitals.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.bindings.NativeDouble;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;

/** A build of {@code drill_shim.c}, which gives an agent a wall clock of its own and a file that blocks. */
record Shim(Path library, Path control) {
    private static final int PATH_BYTES = 1024;

    static Shim build(Path folder) throws IOException {
        return new Shim(
                NativeDouble.build(folder, "libdrill.so", "drill_shim.c", "-ldl"),
                Files.write(folder.resolve("control"), new byte[Long.BYTES + PATH_BYTES]));
    }

    Map<String, String> variables() {
        return Map.of("LD_PRELOAD", library.toString(), "DRILL_SHIM", control.toString());
    }

    void setClockAhead(Duration offset) throws IOException {
        write(0, ByteBuffer.allocate(Long.BYTES).order(ByteOrder.nativeOrder()).putLong(0, offset.toSeconds()));
    }

    void block(Path file) throws IOException {
        write(Long.BYTES, ByteBuffer.wrap((file + "\0").getBytes(UTF_8)));
    }

    void unblock() throws IOException {
        write(Long.BYTES, ByteBuffer.allocate(1));
    }

    private void write(int at, ByteBuffer bytes) throws IOException {
        try (FileChannel file = FileChannel.open(control, StandardOpenOption.WRITE)) {
            file.write(bytes, at);
        }
    }
}
