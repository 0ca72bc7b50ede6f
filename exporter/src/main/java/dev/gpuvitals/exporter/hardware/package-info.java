/** The program that {@code scripts/hardware-check} packs. It runs the agent from outside, and the agent loads none of it. */
@NullMarked
package dev.gpuvitals.exporter.hardware;

import org.jspecify.annotations.NullMarked;
