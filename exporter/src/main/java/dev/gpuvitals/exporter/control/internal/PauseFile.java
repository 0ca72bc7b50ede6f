package dev.gpuvitals.exporter.control.internal;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the end of a pause, so that a restart in the middle of a GPU reset does not take hold of the driver. */
public final class PauseFile {
    public static final Duration LONGEST = Duration.ofHours(24);
    public static final String REASON = "paused by `gpu-vitals pause`";

    private static final Logger LOG = LoggerFactory.getLogger(PauseFile.class);
    private static final int MAX_BYTES = 100;

    private final Optional<Path> file;

    public PauseFile(Optional<Path> stateDir) {
        file = stateDir.map(dir -> dir.resolve("paused-until"));
    }

    /** What is left of a pause. An end too far ahead comes from a clock that was since put back. */
    public Optional<Duration> left(Instant now) {
        return read().map(end -> Duration.between(now, end))
                .filter(left -> !left.isNegative() && left.compareTo(LONGEST) <= 0);
    }

    private Optional<Instant> read() {
        return file.filter(Files::isRegularFile).flatMap(path -> {
            try {
                return Optional.of(Instant.parse(
                        Files.size(path) > MAX_BYTES
                                ? ""
                                : Files.readString(path).strip()));
            } catch (IOException | DateTimeParseException damaged) {
                LOG.warn("{} holds no time, so the agent is not paused", path);
                return Optional.empty();
            }
        });
    }

    public void write(Optional<Instant> end) {
        file.ifPresent(path -> {
            try {
                if (end.isPresent()) {
                    Files.move(
                            Files.writeString(path.resolveSibling("paused-until.new"), end.get() + "\n"),
                            path,
                            ATOMIC_MOVE);
                } else {
                    Files.deleteIfExists(path);
                }
            } catch (IOException failure) {
                LOG.warn("A restart will not know of this pause or its end: {}", failure.toString());
            }
        });
    }
}
