/** The child process, the only place where NVIDIA's libraries are loaded. Nothing in the agent imports it. */
@NullMarked
package dev.gpuvitals.exporter.worker;

import org.jspecify.annotations.NullMarked;
