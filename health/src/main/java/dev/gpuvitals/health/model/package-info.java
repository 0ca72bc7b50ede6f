/** The vocabulary between every check and every output: findings, conditions and the report. Plain data only. */
@NullMarked
package dev.gpuvitals.health.model;

import org.jspecify.annotations.NullMarked;
