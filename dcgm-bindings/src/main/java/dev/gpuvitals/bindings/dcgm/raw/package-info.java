/** libdcgm's functions as C declares them. Only the package above uses them. */
@NullMarked
package dev.gpuvitals.bindings.dcgm.raw;

import org.jspecify.annotations.NullMarked;
