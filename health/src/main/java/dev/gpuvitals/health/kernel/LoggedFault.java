package dev.gpuvitals.health.kernel;

import org.jspecify.annotations.Nullable;

/**
 * Every record of one kind, code and meaning on one device.
 *
 * @param event the first of them
 * @param old whether all of them were over an hour old when the log was first read
 * @param reloaded when the module was loaded after the last of them
 */
public record LoggedFault(
        KernelEvent event,
        Moment first,
        Moment last,
        long count,
        boolean old,
        @Nullable Moment reloaded) {

    LoggedFault again(KernelEvent repeat, Moment at, boolean alsoOld) {
        Moment latest = at.micros() > last.micros() ? at : last;
        // The log's record of an Xid that the telemetry source gave first brings the text.
        boolean firstText = event.text().isEmpty() && !repeat.text().isEmpty();
        return new LoggedFault(
                firstText ? repeat : event, first, latest, firstText ? 1 : count + 1, old && alsoOld, null);
    }

    LoggedFault counted(long records) {
        return new LoggedFault(event, first, last, records, old, reloaded);
    }

    LoggedFault reloadedAt(Moment at) {
        return new LoggedFault(event, first, last, count, old, at);
    }
}
