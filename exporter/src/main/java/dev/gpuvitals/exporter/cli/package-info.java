/** What every command shares: how a user's mistake is reported, and the version. */
@NullMarked
package dev.gpuvitals.exporter.cli;

import org.jspecify.annotations.NullMarked;
