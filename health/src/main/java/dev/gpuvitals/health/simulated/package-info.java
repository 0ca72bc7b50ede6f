/** A made-up GPU node in a folder, and the outages that can strike it. The demo runs on it, and so do tests. */
@NullMarked
package dev.gpuvitals.health.simulated;

import org.jspecify.annotations.NullMarked;
