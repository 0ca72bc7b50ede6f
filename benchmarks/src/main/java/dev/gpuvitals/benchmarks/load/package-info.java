/** The made-up GPUs and samples that benchmarks feed to the product. */
@NullMarked
package dev.gpuvitals.benchmarks.load;

import org.jspecify.annotations.NullMarked;
