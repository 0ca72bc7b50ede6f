/** The HTTP routes and their JSON. None changes anything. */
@NullMarked
package dev.gpuvitals.exporter.api;

import org.jspecify.annotations.NullMarked;
