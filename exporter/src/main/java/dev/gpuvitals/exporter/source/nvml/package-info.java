/**
 * Reads GPUs straight from NVML, in the worker process: the sampler for nodes without DCGM, and the fast lane and the
 * process watch, which run beside either sampler.
 */
@NullMarked
package dev.gpuvitals.exporter.source.nvml;

import org.jspecify.annotations.NullMarked;
