package dev.gpuvitals.exporter.counters;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.slf4j.LoggerFactory;

/** SIGHUP. Java's only way to it is {@code sun.misc.Signal}, which cannot be named without a compiler warning. */
final class Hangup {
    private Hangup() {}

    /** Runs the action on each SIGHUP, in place of the JVM's exit. */
    static void handle(Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object proxy = Proxy.newProxyInstance(
                    Hangup.class.getClassLoader(), new Class<?>[] {handler}, (self, method, arguments) -> {
                        if (method.getDeclaringClass() == Object.class) {
                            return method.invoke(action, arguments);
                        }
                        action.run();
                        return null;
                    });
            Method install = signal.getMethod("handle", signal, handler);
            install.invoke(null, signal.getConstructor(String.class).newInstance("HUP"), proxy);
        } catch (ReflectiveOperationException e) {
            LoggerFactory.getLogger(Hangup.class).warn("This JVM cannot reload on SIGHUP: {}", e.toString());
        }
    }
}
