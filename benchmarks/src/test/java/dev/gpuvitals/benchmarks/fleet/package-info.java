/** Many publishers against one real API server. It lives among the tests because it uses their fixtures. */
@NullMarked
package dev.gpuvitals.benchmarks.fleet;

import org.jspecify.annotations.NullMarked;
