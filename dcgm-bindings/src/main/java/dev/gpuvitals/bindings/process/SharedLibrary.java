package dev.gpuvitals.bindings.process;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** Loads a library ahead of those that will ask for it by name. */
public final class SharedLibrary {
    /** RTLD_LAZY and RTLD_NODELETE: JNA closes a library that Java no longer refers to. */
    private static final int FOR_GOOD = 0x1 | 0x1000;

    private SharedLibrary() {}

    /** Loads it for the life of the process. A later {@code dlopen} of its soname then finds this copy. */
    public static void preload(Path library) throws IOException {
        try {
            NativeLibrary.getInstance(library.toString(), Map.of(Library.OPTION_OPEN_FLAGS, FOR_GOOD));
        } catch (UnsatisfiedLinkError failure) {
            throw new IOException(explain(library.toString(), failure), failure);
        }
    }

    /** One line on why a library did not load. JNA puts the loader's words on its second line, among its own. */
    public static String explain(String library, UnsatisfiedLinkError failure) {
        String message = String.valueOf(failure.getMessage());
        return library + " cannot be loaded: "
                + message.lines().skip(1).findFirst().orElse(message);
    }
}
