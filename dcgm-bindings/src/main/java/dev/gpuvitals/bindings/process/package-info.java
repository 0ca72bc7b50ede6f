/** What a process that hosts NVIDIA's libraries needs from Linux and Java does not offer. */
@NullMarked
package dev.gpuvitals.bindings.process;

import org.jspecify.annotations.NullMarked;
