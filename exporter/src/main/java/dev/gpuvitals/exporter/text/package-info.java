/** The Prometheus text format: families, pre-encoded labels, and an encoder that allocates nothing. */
@NullMarked
package dev.gpuvitals.exporter.text;

import org.jspecify.annotations.NullMarked;
