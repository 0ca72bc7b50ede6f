package dev.gpuvitals.health.logcheck.internal;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.kernel.KernelEvent;
import dev.gpuvitals.health.log.internal.JobLines;
import java.io.IOException;
import java.util.Optional;

/** What the command adds to the reading of saved logs. */
public interface ExplainListener {
    /** Hears each of the driver's records as it is found, perhaps on another thread, but never during {@link #beforeRead}. */
    void logged(Optional<String> host, KernelEvent event);

    /** Called before a read that may block. Throwing ends the reading. */
    default void beforeRead() throws IOException {}

    /** Hears how many more bytes of text have been read. */
    default void advanced(long bytes) {}

    /** Asked once, before the first read. */
    default JobLines jobLines() {
        return JobLines.NONE;
    }

    /** Judges a bundle or a copied tree as {@code doctor --offline} does. */
    Explanation.OfHost judge(HostRoot copy) throws IOException;
}
