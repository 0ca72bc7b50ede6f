/** The released adapter from grpc-java to the client in {@code internal}. */
@NullMarked
package dev.gpuvitals.health.rpc;

import org.jspecify.annotations.NullMarked;
