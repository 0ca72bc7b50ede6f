package dev.gpuvitals.health.site.internal;

import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.internal.LaterReasons;
import java.util.Optional;

/** The reasons that the agent gives by itself. */
final class BuiltInReasons {
    private BuiltInReasons() {}

    /** Empty if it is none of them. */
    static Optional<String> conditionOf(String reason) {
        return Reason.ofLabel(reason)
                .map(known -> known.condition().label())
                .or(() -> Optional.of(reason)
                        .filter(LaterReasons.ALL::contains)
                        .map(later -> LaterReasons.usual(later).condition()));
    }
}
