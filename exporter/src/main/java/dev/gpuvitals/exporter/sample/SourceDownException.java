package dev.gpuvitals.exporter.sample;

/** A sampler cannot start or go on. The message is shown to the operator. */
public final class SourceDownException extends Exception {
    private final transient SourceEvent.Down event;

    public SourceDownException(SourceEvent.Cause cause, String detail) {
        super(detail);
        this.event = new SourceEvent.Down(cause, detail);
    }

    public SourceEvent.Down event() {
        return event;
    }
}
