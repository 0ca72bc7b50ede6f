/** Fixtures that start real servers on loopback. The other modules' tests get them from this module's test-jar. */
@NullMarked
package dev.gpuvitals.health.testing;

import org.jspecify.annotations.NullMarked;
