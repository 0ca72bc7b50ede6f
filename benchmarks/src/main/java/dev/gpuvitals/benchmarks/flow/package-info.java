/** How many samples a second the pipeline sustains, and what a scrape allocates. */
@NullMarked
package dev.gpuvitals.benchmarks.flow;

import org.jspecify.annotations.NullMarked;
