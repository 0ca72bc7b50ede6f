/** What the encoder notes about a page while it writes it. */
@NullMarked
package dev.gpuvitals.exporter.text.internal;

import org.jspecify.annotations.NullMarked;
