/** Parts that the checks of several packages share. They are no API. */
@NullMarked
package dev.gpuvitals.health.check.internal;

import org.jspecify.annotations.NullMarked;
