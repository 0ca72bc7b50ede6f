/** Checks of the NVIDIA driver: its module, its libraries, its container's root and its device links. */
@NullMarked
package dev.gpuvitals.health.driver;

import org.jspecify.annotations.NullMarked;
