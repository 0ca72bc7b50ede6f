package dev.gpuvitals.exporter.worker;

import dev.gpuvitals.exporter.sample.Sampler;
import dev.gpuvitals.exporter.sample.SourceDownException;
import dev.gpuvitals.exporter.sample.SourceEvent.Cause;
import dev.gpuvitals.exporter.source.Deadlines;
import dev.gpuvitals.exporter.source.SourceSettings;

/** Chooses the libraries and opens a sampler on them. The sampling thread owns it. */
final class Attacher {
    private final SourceSettings settings;
    private final Watchdog watchdog;
    private final Deadlines deadlines;

    Attacher(SourceSettings settings, Watchdog watchdog, Deadlines deadlines) {
        this.settings = settings;
        this.watchdog = watchdog;
        this.deadlines = deadlines;
    }

    Sampler attach() throws SourceDownException {
        if (new KernelModule(settings.host()).isAwaited()) {
            throw new SourceDownException(Cause.NO_DRIVER, "the host has NVIDIA GPUs, and no nvidia module is loaded");
        }
        throw new SourceDownException(
                Cause.NO_LIBRARY, "no sampler for " + settings.kind().label());
    }

    boolean touchedDriver() {
        return false;
    }

    void arm(boolean slow) {
        watchdog.arm(Cause.DRIVER_HUNG, "the driver", slow ? deadlines.driverStart() : deadlines.poll());
    }
}
