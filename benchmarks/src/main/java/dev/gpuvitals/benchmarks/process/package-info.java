/** Measures whole exporters, given by their command lines, side by side. */
@NullMarked
package dev.gpuvitals.benchmarks.process;

import org.jspecify.annotations.NullMarked;
