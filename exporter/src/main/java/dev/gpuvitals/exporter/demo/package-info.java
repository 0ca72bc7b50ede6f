/** Simulated GPUs under a training-like load, with faults on demand. Used only by {@code --source demo}. */
@NullMarked
package dev.gpuvitals.exporter.demo;

import org.jspecify.annotations.NullMarked;
