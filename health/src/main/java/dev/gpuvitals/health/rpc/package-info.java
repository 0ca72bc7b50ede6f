/** gRPC over the host's unix sockets. */
@NullMarked
package dev.gpuvitals.health.rpc;

import org.jspecify.annotations.NullMarked;
