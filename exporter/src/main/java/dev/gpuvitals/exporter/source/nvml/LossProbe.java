package dev.gpuvitals.exporter.source.nvml;

import dev.gpuvitals.bindings.nvml.Answer;
import dev.gpuvitals.bindings.nvml.Nvml;
import dev.gpuvitals.bindings.nvml.NvmlException;
import dev.gpuvitals.bindings.nvml.Query;
import dev.gpuvitals.bindings.nvml.Status;
import org.jspecify.annotations.Nullable;

/** Asks NVML whether a GPU is lost. It starts NVML with the first question. One thread at a time. */
public final class LossProbe {
    private final String libraryPath;
    private @Nullable Nvml nvml;

    public LossProbe(String libraryPath) {
        this.libraryPath = libraryPath;
    }

    /** By index, because a look-up by UUID may fail for every GPU once any is lost. */
    public boolean isLost(int index) {
        try {
            if (nvml == null) {
                nvml = Nvml.open(libraryPath);
            }
            return nvml.device(index).read(Query.TEMPERATURE, new Answer()) == Status.GPU_LOST;
        } catch (NvmlException failure) {
            return nvml != null && failure.status() == Status.GPU_LOST;
        }
    }
}
