/**
 * Everything that talks to the Kubernetes API server. fabric8 supplies credentials, TLS and transport; bodies are JSON
 * trees, because its typed client costs more memory than the rest of the agent's health code. No Kubernetes type
 * leaves this package.
 */
@NullMarked
package dev.gpuvitals.health.kube;

import org.jspecify.annotations.NullMarked;
