/** From findings to a report: which finding explains which, and what each condition says. Pure functions. */
@NullMarked
package dev.gpuvitals.health.diagnosis;

import org.jspecify.annotations.NullMarked;
