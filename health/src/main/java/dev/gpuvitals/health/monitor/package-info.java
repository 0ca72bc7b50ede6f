/** Runs the checks, for the agent and for {@code doctor}, and raises and clears their findings. */
@NullMarked
package dev.gpuvitals.health.monitor;

import org.jspecify.annotations.NullMarked;
