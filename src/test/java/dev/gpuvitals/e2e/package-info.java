/** Tests that start the packaged program beside real servers, on loopback and on host trees of their own. */
@NullMarked
package dev.gpuvitals.e2e;

import org.jspecify.annotations.NullMarked;
