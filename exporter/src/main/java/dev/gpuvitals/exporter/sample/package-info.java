/** What every source delivers and every consumer reads: entities, batches of samples and rare events. Plain data only. */
@NullMarked
package dev.gpuvitals.exporter.sample;

import org.jspecify.annotations.NullMarked;
