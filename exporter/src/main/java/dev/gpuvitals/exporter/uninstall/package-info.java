/** The command that cleans up after the agent has left a cluster. */
@NullMarked
package dev.gpuvitals.exporter.uninstall;

import org.jspecify.annotations.NullMarked;
