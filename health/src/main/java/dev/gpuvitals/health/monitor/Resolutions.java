package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.model.Finding;
import java.util.HashMap;
import java.util.Map;

/** Why findings went, kept until their incidents close. One thread owns it. */
final class Resolutions {
    static final String CLEARED = "released by `gpu-vitals clear`";

    private final Map<Finding.Key, String> reasons = new HashMap<>();

    void note(Finding.Key key, String why) {
        reasons.put(key, why);
    }

    String of(Finding.Key key) {
        return reasons.getOrDefault(key, "the evidence is gone");
    }

    void forget() {
        reasons.clear();
    }
}
