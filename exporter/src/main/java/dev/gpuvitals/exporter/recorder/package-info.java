/** The flight recorder: the last minutes of samples in memory, and the recordings that critical findings save. */
@NullMarked
package dev.gpuvitals.exporter.recorder;

import org.jspecify.annotations.NullMarked;
