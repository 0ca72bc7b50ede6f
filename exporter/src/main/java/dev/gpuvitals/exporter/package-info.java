/** The program's entry point, which lists the commands. */
@NullMarked
package dev.gpuvitals.exporter;

import org.jspecify.annotations.NullMarked;
