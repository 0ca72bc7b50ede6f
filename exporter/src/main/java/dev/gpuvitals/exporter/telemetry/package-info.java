/** What is known about the GPUs now: the source's state, the latest values and their freshness, and the view of them that the health checks get. */
@NullMarked
package dev.gpuvitals.exporter.telemetry;

import org.jspecify.annotations.NullMarked;
