/** Which DCGM series to serve and under which names: dcgm-exporter's counters list, and its reloading. */
@NullMarked
package dev.gpuvitals.exporter.counters;

import org.jspecify.annotations.NullMarked;
