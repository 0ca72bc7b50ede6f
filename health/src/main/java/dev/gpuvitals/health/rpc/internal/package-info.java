/**
 * A gRPC client that makes one call at a time on its caller's thread, and the part of HTTP/2 (RFC 9113) that it needs.
 * The libraries that do this bring an event loop and some two thousand classes.
 * Its connections and its reader of HTTP/1 replies also serve the clients of Docker and of the API server.
 */
@NullMarked
package dev.gpuvitals.health.rpc.internal;

import org.jspecify.annotations.NullMarked;
