/** The framed protocol between the agent and its worker: samples and events one way, plans the other. */
@NullMarked
package dev.gpuvitals.exporter.pipe;

import org.jspecify.annotations.NullMarked;
