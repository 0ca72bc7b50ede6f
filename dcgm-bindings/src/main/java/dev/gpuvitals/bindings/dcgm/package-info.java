/** DCGM 3.3 and 4.x in plain Java values. No pointer, return code or sentinel leaves this package. */
@NullMarked
package dev.gpuvitals.bindings.dcgm;

import org.jspecify.annotations.NullMarked;
