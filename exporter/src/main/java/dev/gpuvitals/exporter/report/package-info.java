/** The commands that diagnose, and how a report reads on a terminal and in JSON. */
@NullMarked
package dev.gpuvitals.exporter.report;

import org.jspecify.annotations.NullMarked;
