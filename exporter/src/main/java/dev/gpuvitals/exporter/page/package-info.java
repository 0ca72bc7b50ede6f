/** The /metrics page as cached buffers that a scrape sends without copying. */
@NullMarked
package dev.gpuvitals.exporter.page;

import org.jspecify.annotations.NullMarked;
