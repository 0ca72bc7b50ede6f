/** The NVIDIA GPU Operator as a node shows it: its pods, its validation stages and its driver upgrades. */
@NullMarked
package dev.gpuvitals.health.operator;

import org.jspecify.annotations.NullMarked;
