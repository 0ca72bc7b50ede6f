/** Reads each container runtime's config files the way that runtime does. It reports what is in effect and judges nothing. */
@NullMarked
package dev.gpuvitals.health.runtime.config;

import org.jspecify.annotations.NullMarked;
