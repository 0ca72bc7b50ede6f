/** Makes the class archive that the launcher looks for: a rehearsal lists the classes, and Java dumps them. */
@NullMarked
package dev.gpuvitals.exporter.archive.internal;

import org.jspecify.annotations.NullMarked;
