/**
 * A gRPC client that makes one call at a time on its caller's thread, and the part of HTTP/2 (RFC 9113) that it needs.
 * The libraries that do this bring an event loop and some two thousand classes.
 */
@NullMarked
package dev.gpuvitals.health.rpc.internal;

import org.jspecify.annotations.NullMarked;
