/** Series that keep what happens between scrapes: sliding extremes, the power histogram, time throttled and Xid counts. A scrape resets none of them. */
@NullMarked
package dev.gpuvitals.exporter.window;

import org.jspecify.annotations.NullMarked;
