package dev.gpuvitals.health.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Runs the host's own {@code journalctl}, since only it is sure to read the host's journal files.
 *
 * @param chroot the program that enters a host root other than {@code /}, where journalctl's libraries are
 */
record Journalctl(String chroot, Duration deadline) {
    static final Journalctl SYSTEM = new Journalctl("chroot", Duration.ofSeconds(3));

    /** The units' last lines of this boot; empty where there is no journalctl, or it fails or is too slow. */
    Optional<String> read(HostRoot host, List<String> units) throws IOException {
        String program = host.exists("/usr/bin/journalctl") ? "/usr/bin/journalctl" : "/bin/journalctl";
        if (!host.exists(program)) {
            return Optional.empty();
        }
        List<String> command = new ArrayList<>();
        if (host.root().getParent() != null) {
            command.addAll(List.of(chroot, host.root().toString()));
        }
        // Newest first, so that the size limit cuts off the oldest lines.
        command.addAll(List.of(program, "--boot", "--reverse", "--lines=5000", "--output=short-iso", "--no-pager"));
        units.forEach(unit -> command.add("--unit=" + unit + ".service"));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().clear();
        Process process;
        try {
            process = builder.start();
        } catch (IOException cannotRun) {
            return Optional.empty();
        }
        CompletableFuture.delayedExecutor(deadline.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                .execute(process::destroyForcibly);
        try (InputStream output = process.getInputStream()) {
            process.getOutputStream().close();
            List<String> lines = new ArrayList<>(new String(output.readNBytes(UnitLog.MAX_BYTES), UTF_8)
                    .lines()
                    .toList());
            Collections.reverse(lines);
            return lines.isEmpty() ? Optional.empty() : Optional.of(String.join("\n", lines));
        } catch (IOException killed) {
            return Optional.empty();
        } finally {
            process.destroyForcibly();
        }
    }
}
