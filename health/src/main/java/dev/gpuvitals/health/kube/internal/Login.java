package dev.gpuvitals.health.kube.internal;

import java.io.IOException;

/** An account on an API server. It is read from disk each time, because credentials rotate. */
public interface Login {
    /** What errors call it. */
    String name();

    Credentials load() throws IOException;
}
