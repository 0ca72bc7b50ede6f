/** The HTTP server: routes, limits, and the TLS and authentication of a Prometheus web config. It knows no page. */
@NullMarked
package dev.gpuvitals.exporter.http;

import org.jspecify.annotations.NullMarked;
