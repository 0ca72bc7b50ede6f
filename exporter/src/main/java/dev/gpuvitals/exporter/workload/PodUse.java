package dev.gpuvitals.exporter.workload;

import dev.gpuvitals.exporter.sample.Entity;

/**
 * What one container or job uses of one GPU. The uses of a GPU add up to all that its processes use.
 *
 * @param holder {@link Holder#NOBODY} for the rest
 * @param memoryBytes -1 if unknown
 * @param utilizationRatio its share of the GPU's time, 0 to 1; NaN if unknown
 */
public record PodUse(Entity.Gpu gpu, Holder holder, long memoryBytes, double utilizationRatio) {}
