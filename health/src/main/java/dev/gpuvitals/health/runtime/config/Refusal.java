package dev.gpuvitals.health.runtime.config;

/** The runtime, or its CRI plugin, would refuse to start on this config. */
final class Refusal extends Exception {
    private final transient Problem problem;

    Refusal(Place place, String what, String edit) {
        super(what, null, false, false);
        this.problem = new Problem(place, what, edit);
    }

    Problem problem() {
        return problem;
    }
}
