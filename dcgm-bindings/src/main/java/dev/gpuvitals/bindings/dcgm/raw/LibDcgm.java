package dev.gpuvitals.bindings.dcgm.raw;

import com.sun.jna.Callback;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The functions that every DCGM from 3.3 on exports, mapped directly. Structs are direct buffers, and handles are 64
 * bits wide. A direct mapping belongs to its class, so a process talks to one libdcgm at a time.
 */
public final class LibDcgm {
    /** DCGM_ST_FUNCTION_NOT_FOUND. */
    private static final int NO_SUCH_FUNCTION = -20;

    private final NativeLibrary library;

    /** {@code dcgmFieldValueEntityEnumeration_f}, called on the caller's thread. */
    public interface ValuesCallback extends Callback {
        int invoke(int entityGroup, int entityId, Pointer values, int count, @Nullable Pointer user);
    }

    /** Loads a path or a soname; an {@link UnsatisfiedLinkError} says why it could not. */
    public LibDcgm(String name) {
        library = NativeLibrary.getInstance(name);
        Native.register(LibDcgm.class, library);
    }

    /** Calls a function that only later releases have. */
    public int callIfPresent(String function, Object... arguments) {
        try {
            return library.getFunction(function).invokeInt(arguments);
        } catch (UnsatisfiedLinkError absent) {
            return NO_SUCH_FUNCTION;
        }
    }

    public native @Nullable String errorString(int code);

    public native int dcgmInit();

    public native int dcgmShutdown();

    public native int dcgmStartEmbedded_v2(ByteBuffer parameters);

    public native int dcgmStopEmbedded(long handle);

    public native int dcgmConnect_v2(String address, ByteBuffer parameters, long[] handle);

    public native int dcgmDisconnect(long handle);

    public native int dcgmHostengineVersionInfo(long handle, ByteBuffer info);

    public native int dcgmGetAllDevices(long handle, int[] ids, int[] count);

    public native int dcgmGetEntityGroupEntities(long handle, int entityGroup, int[] ids, int[] count, int flags);

    public native int dcgmGetDeviceAttributes(long handle, int gpu, ByteBuffer attributes);

    public native int dcgmGetGpuStatus(long handle, int gpu, int[] status);

    public native int dcgmGetGpuInstanceHierarchy(long handle, ByteBuffer hierarchy);

    public native int dcgmGetNvLinkLinkStatus(long handle, ByteBuffer status);

    public native int dcgmGroupCreate(long handle, int type, String name, long[] group);

    public native int dcgmGroupAddEntity(long handle, long group, int entityGroup, int entityId);

    public native int dcgmGroupDestroy(long handle, long group);

    public native int dcgmFieldGroupCreate(long handle, int count, short[] fields, String name, long[] fieldGroup);

    public native int dcgmFieldGroupDestroy(long handle, long fieldGroup);

    public native int dcgmWatchFields(
            long handle, long group, long fieldGroup, long intervalMicros, double keepSeconds, int keepSamples);

    public native int dcgmUnwatchFields(long handle, long group, long fieldGroup);

    public native int dcgmUpdateAllFields(long handle, int wait);

    public native int dcgmEntitiesGetLatestValues(
            long handle,
            ByteBuffer entities,
            int entityCount,
            ByteBuffer fields,
            int fieldCount,
            int flags,
            ByteBuffer values);

    public native int dcgmGetValuesSince_v2(
            long handle,
            long group,
            long fieldGroup,
            long since,
            long[] next,
            ValuesCallback callback,
            @Nullable Pointer user);

    public native int dcgmProfGetSupportedMetricGroups(long handle, ByteBuffer groups);

    public native int dcgmHealthSet(long handle, long group, int systems);

    public native int dcgmHealthCheck(long handle, long group, ByteBuffer response);
}
