/** Saves the evidence of one diagnosis as an archive with the secrets left out, and opens one safely elsewhere. */
@NullMarked
package dev.gpuvitals.health.bundle;

import org.jspecify.annotations.NullMarked;
