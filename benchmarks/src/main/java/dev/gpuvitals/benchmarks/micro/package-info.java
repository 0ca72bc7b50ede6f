/** JMH benchmarks of each step of the sample path, the page and the log reader. */
@NullMarked
package dev.gpuvitals.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
