/** The sampler that reads a DCGM engine. It runs in the worker, and its one thread owns all state here. */
@NullMarked
package dev.gpuvitals.exporter.source.dcgm;

import org.jspecify.annotations.NullMarked;
