/** dcgm-exporter's series: its labels, its sampled fields and its derived DCGM_EXP metrics. */
@NullMarked
package dev.gpuvitals.exporter.exposition;

import org.jspecify.annotations.NullMarked;
