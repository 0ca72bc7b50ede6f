/** The HTTP routes, their JSON and the status page. None changes anything. */
@NullMarked
package dev.gpuvitals.exporter.api;

import org.jspecify.annotations.NullMarked;
