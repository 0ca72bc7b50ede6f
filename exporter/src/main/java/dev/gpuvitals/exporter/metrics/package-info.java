/** The agent's own gpuvitals_* series, which Micrometer renders. */
@NullMarked
package dev.gpuvitals.exporter.metrics;

import org.jspecify.annotations.NullMarked;
