/** The contract of a check: what it may observe and what it answers. */
@NullMarked
package dev.gpuvitals.health.check;

import org.jspecify.annotations.NullMarked;
