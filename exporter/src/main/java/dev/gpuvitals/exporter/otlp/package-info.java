/** Pushes series and findings to an OpenTelemetry collector. No class of the SDK is loaded until a variable asks. */
@NullMarked
package dev.gpuvitals.exporter.otlp;

import org.jspecify.annotations.NullMarked;
