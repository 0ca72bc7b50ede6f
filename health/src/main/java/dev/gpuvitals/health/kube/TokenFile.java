package dev.gpuvitals.health.kube;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.fabric8.kubernetes.client.OAuthTokenProvider;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A bearer token that is read for each request, so a rotation needs no failed call to be noticed. */
record TokenFile(Path file) implements OAuthTokenProvider {
    private static final int MAX_BYTES = 64 << 10;

    @Override
    public String getToken() {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(MAX_BYTES), US_ASCII).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(new IOException("cannot read the token in " + file, e));
        }
    }
}
