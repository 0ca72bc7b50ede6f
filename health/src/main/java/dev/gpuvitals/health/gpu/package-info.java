/** Checks of the GPUs themselves: on the PCI bus, and through what the driver says of them. */
@NullMarked
package dev.gpuvitals.health.gpu;

import org.jspecify.annotations.NullMarked;
