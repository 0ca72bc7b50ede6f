/** Checks of the container runtime that the kubelet uses: its socket, its restarts, its config and its mounts. */
@NullMarked
package dev.gpuvitals.health.runtime;

import org.jspecify.annotations.NullMarked;
