/** What several checks need to know about the host, each read once a round. */
@NullMarked
package dev.gpuvitals.health.fact;

import org.jspecify.annotations.NullMarked;
