/** The kernel log: reading it in every form, what the driver's records mean, and which of its faults still stand. */
@NullMarked
package dev.gpuvitals.health.kernel;

import org.jspecify.annotations.NullMarked;
