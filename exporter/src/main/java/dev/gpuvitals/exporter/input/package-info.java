/** Reading what people write: durations, sizes, text files and YAML, within limits and with errors that say where. */
@NullMarked
package dev.gpuvitals.exporter.input;

import org.jspecify.annotations.NullMarked;
