/** The catalog of DCGM fields: ids, every name they have had, and value types. Plain data that loads no library. */
@NullMarked
package dev.gpuvitals.bindings.field;

import org.jspecify.annotations.NullMarked;
