package dev.gpuvitals.health.kube;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.gpuvitals.health.kube.internal.Credentials.BearerToken;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A bearer token that is read for each request, so a rotation needs no failed call to be noticed. */
record TokenFile(Path file) implements BearerToken {
    private static final int MAX_BYTES = 64 << 10;

    @Override
    public String get() throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(MAX_BYTES), US_ASCII).strip();
        } catch (IOException e) {
            throw new IOException("cannot read the token in " + file);
        }
    }
}
