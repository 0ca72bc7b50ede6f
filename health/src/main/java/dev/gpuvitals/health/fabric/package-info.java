/** Checks of the NVSwitch fabric's manager. Switch and link faults come from the kernel log and DCGM's watches. */
@NullMarked
package dev.gpuvitals.health.fabric;

import org.jspecify.annotations.NullMarked;
