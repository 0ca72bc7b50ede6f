/** Tells the node's own processes and mounts from its tenants'. Nothing here is part of the public API. */
@NullMarked
package dev.gpuvitals.health.host.internal;

import org.jspecify.annotations.NullMarked;
