/** The root-only socket in the state folder, and the commands that act on a running agent through it. */
@NullMarked
package dev.gpuvitals.exporter.control;

import org.jspecify.annotations.NullMarked;
