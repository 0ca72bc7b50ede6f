/** What the checks of the GPUs need to know of the fabric. It is no API. */
@NullMarked
package dev.gpuvitals.health.fabric.internal;

import org.jspecify.annotations.NullMarked;
