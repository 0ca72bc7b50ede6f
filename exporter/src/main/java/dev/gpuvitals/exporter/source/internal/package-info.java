/** What the supervisor and the hardware check both need. It is no public API. */
@NullMarked
package dev.gpuvitals.exporter.source.internal;

import org.jspecify.annotations.NullMarked;
