/** The Disruptor ring between a source and the consumers of its samples. */
@NullMarked
package dev.gpuvitals.exporter.ring;

import org.jspecify.annotations.NullMarked;
