/** One view of the running agent, for the outputs that describe it. */
@NullMarked
package dev.gpuvitals.exporter.state;

import org.jspecify.annotations.NullMarked;
