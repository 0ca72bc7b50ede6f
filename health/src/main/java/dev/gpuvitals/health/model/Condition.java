package dev.gpuvitals.health.model;

/**
 * The state of one node condition.
 *
 * @param reason one CamelCase word
 */
public record Condition(ConditionType type, Status status, String reason, String message) {

    /** Whether the problem is present. */
    public enum Status {
        TRUE("True"),
        FALSE("False"),
        UNKNOWN("Unknown");

        private final String label;

        Status(String label) {
            this.label = label;
        }

        /** The spelling on the Node and in JSON. */
        public String label() {
            return label;
        }
    }
}
