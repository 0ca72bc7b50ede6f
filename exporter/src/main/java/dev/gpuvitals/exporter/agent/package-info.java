/** The serve command: the one place where the parts are wired, started and stopped. */
@NullMarked
package dev.gpuvitals.exporter.agent;

import org.jspecify.annotations.NullMarked;
