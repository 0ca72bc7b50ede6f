package dev.gpuvitals.exporter.sample.internal;

import java.time.Duration;

/** The times that govern fields read on demand. {@link #JUST_READ} and {@link #REUSE} add up to the default interval. */
public final class OnDemand {
    /** A sampler does not read a value again that is younger. A rate over less would be mostly noise. */
    public static final Duration JUST_READ = Duration.ofMillis(250);

    /** One request serves all readers that come within this time. */
    public static final Duration REUSE = Duration.ofMillis(750);

    /** How often the fields are read when nobody asks: for the recorder, and as the start of each rate. */
    public static final Duration UNASKED = Duration.ofSeconds(10);

    /** How long a reader waits for the answer. Without it series go missing, so it outlasts a short stall of the driver. */
    public static final Duration PATIENCE = Duration.ofSeconds(3);

    private OnDemand() {}
}
