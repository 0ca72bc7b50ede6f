package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.kernel.XidClass;
import dev.gpuvitals.health.model.PciAddress;
import java.time.Instant;

/**
 * One Xid.
 *
 * @param live false if it happened before this start of the agent
 */
public record XidSighting(PciAddress gpu, int code, XidClass xidClass, Instant at, boolean live) {}
