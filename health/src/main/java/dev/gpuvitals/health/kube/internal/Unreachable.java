package dev.gpuvitals.health.kube.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;

/** Why a request got no answer, in words that are safe to log. */
public record Unreachable(String why, boolean tlsFailed) {
    public static Unreachable of(Throwable failure, Duration timeout) {
        // Other messages are left out: the JDK quotes a header that it rejects, and that may be the token.
        String why = failure.getClass().getSimpleName();
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SocketTimeoutException
                    || cause instanceof HttpTimeoutException
                    || cause instanceof TimeoutException) {
                return new Unreachable("no answer within " + Math.max(1, timeout.toSeconds()) + " s", false);
            } else if (cause instanceof ConnectException
                    || cause instanceof NoRouteToHostException
                    || cause instanceof UnknownHostException) {
                return new Unreachable("cannot connect", false);
            } else if (cause instanceof SSLException) {
                return new Unreachable("TLS failed: " + cause.getMessage(), true);
            } else if (cause instanceof IOException || cause instanceof UncheckedIOException) {
                why = String.valueOf(cause.getMessage());
            } else if (cause instanceof IllegalArgumentException) {
                why = "the credentials do not fit in a header";
            }
        }
        return new Unreachable(why, false);
    }
}
