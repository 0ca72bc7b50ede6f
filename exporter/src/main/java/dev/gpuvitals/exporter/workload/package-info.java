/** Who is using each GPU: pods from the kubelet, jobs from a scheduler's files, and the processes behind both. */
@NullMarked
package dev.gpuvitals.exporter.workload;

import org.jspecify.annotations.NullMarked;
