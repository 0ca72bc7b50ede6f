/** The agent's side of the worker: it starts one, relays what it says, and replaces it. */
@NullMarked
package dev.gpuvitals.exporter.source;

import org.jspecify.annotations.NullMarked;
