/**
 * The agent's side of the Kubernetes API server: credentials, transport, and bodies as JSON trees. It uses no client
 * library, which would cost more memory than the rest of the agent's health code.
 */
@NullMarked
package dev.gpuvitals.health.kube;

import org.jspecify.annotations.NullMarked;
