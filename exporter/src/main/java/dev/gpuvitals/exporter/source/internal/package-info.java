/** What the supervisor and its worker both need. It is no public API. */
@NullMarked
package dev.gpuvitals.exporter.source.internal;

import org.jspecify.annotations.NullMarked;
