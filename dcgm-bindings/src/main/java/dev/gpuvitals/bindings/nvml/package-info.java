/** NVML as plain Java values, starting at {@link dev.gpuvitals.bindings.nvml.Nvml}. Any call may block in the driver. */
@NullMarked
package dev.gpuvitals.bindings.nvml;

import org.jspecify.annotations.NullMarked;
