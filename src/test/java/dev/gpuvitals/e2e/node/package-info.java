/**
 * Scenarios on the node of {@code src/test/node}. {@code scripts/node-test} runs them; Maven does not, since their
 * classes' names do not end in Test.
 */
@NullMarked
package dev.gpuvitals.e2e.node;

import org.jspecify.annotations.NullMarked;
