/** NVML's functions and struct layouts as C has them, for 64-bit Linux. Not for use outside the bindings. */
@NullMarked
package dev.gpuvitals.bindings.nvml.raw;

import org.jspecify.annotations.NullMarked;
