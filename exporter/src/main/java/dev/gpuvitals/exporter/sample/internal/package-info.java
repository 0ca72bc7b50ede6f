/** What the agent and the samplers agree on about samples, and do not offer to others. */
@NullMarked
package dev.gpuvitals.exporter.sample.internal;

import org.jspecify.annotations.NullMarked;
