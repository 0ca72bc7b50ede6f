package dev.gpuvitals.bindings.nvml.raw;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.SymbolProvider;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Binds {@link NvmlFunctions} to a library. A function that it lacks returns {@code FUNCTION_NOT_FOUND}. */
public final class NvmlLoader {
    private static final int RTLD_LAZY = 1;
    /** NVML starts threads of its own, so its code must stay mapped. */
    private static final int RTLD_NODELETE = 0x1000;

    private static final List<String> REQUIRED = List.of("nvmlInit_v2", "nvmlErrorString");
    /** Older names with the same signature. */
    private static final Map<String, String> OLDER = Map.of(
            "nvmlDeviceGetCurrentClocksEventReasons", "nvmlDeviceGetCurrentClocksThrottleReasons",
            "nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetComputeRunningProcesses_v2",
            "nvmlDeviceGetGraphicsRunningProcesses_v3", "nvmlDeviceGetGraphicsRunningProcesses_v2",
            "nvmlDeviceGetMPSComputeRunningProcesses_v3", "nvmlDeviceGetMPSComputeRunningProcesses_v2");

    private static final Callback ABSENT = new Absent();
    private static final Map<String, Object> OPTIONS =
            Map.of(Library.OPTION_OPEN_FLAGS, RTLD_LAZY | RTLD_NODELETE, Library.OPTION_SYMBOL_PROVIDER, new Symbols());

    /** Direct mapping binds a class, not an object, so this state belongs to the process. */
    private static @Nullable String bound;

    private NvmlLoader() {}

    /** Throws {@link UnsatisfiedLinkError} if the library cannot be loaded, or is not NVML. */
    public static synchronized void bind(String path) {
        if (!path.equals(bound)) {
            NativeLibrary library = NativeLibrary.getInstance(path, OPTIONS);
            for (String name : REQUIRED) {
                library.getFunction(name);
            }
            Native.register(NvmlFunctions.class, library);
            bound = path;
        }
    }

    /** Stands in for any function: in C's calling convention the callee may ignore its arguments. */
    public static final class Absent implements Callback {
        private Absent() {}

        public int invoke() {
            return NvmlAbi.FUNCTION_NOT_FOUND;
        }
    }

    private static final class Symbols implements SymbolProvider {
        @Override
        public long getSymbolAddress(long handle, String name, SymbolProvider system) {
            try {
                return system.getSymbolAddress(handle, name, null);
            } catch (UnsatisfiedLinkError missing) {
                if (REQUIRED.contains(name)) {
                    throw missing;
                }
                String older = OLDER.get(name);
                return older != null
                        ? getSymbolAddress(handle, older, system)
                        : Pointer.nativeValue(CallbackReference.getFunctionPointer(ABSENT));
            }
        }
    }
}
