/** What survives a restart: the state folder, the journal in it, and the incidents that it lists. */
@NullMarked
package dev.gpuvitals.health.journal;

import org.jspecify.annotations.NullMarked;
