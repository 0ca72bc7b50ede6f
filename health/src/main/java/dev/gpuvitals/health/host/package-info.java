/** Readers of the host's files, all through one root. They report facts and judge nothing. */
@NullMarked
package dev.gpuvitals.health.host;

import org.jspecify.annotations.NullMarked;
