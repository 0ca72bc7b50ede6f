/** The settings of {@code serve}, from flags, variables and dcgm-exporter's YAML file, and the command that checks them. */
@NullMarked
package dev.gpuvitals.exporter.config;

import org.jspecify.annotations.NullMarked;
