package dev.gpuvitals.health.kernel;

import dev.gpuvitals.health.input.internal.TsvResource;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Severity;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** NVIDIA's tables of Xid and SXid codes. */
public final class XidCatalog {
    private static final Row UNKNOWN = new Row(Severity.WARNING, Remedy.WATCH, XidClass.OTHER, "Unknown Error");
    private static final Map<Integer, Row> XIDS = load("xid.tsv");
    private static final Map<Integer, Row> SXIDS = load("sxid.tsv");

    private static final Map<Integer, String> TITLES = XIDS.entrySet().stream()
            .filter(row -> !Set.of("Unused", "Reserved", UNKNOWN.name())
                    .contains(row.getValue().name()))
            .collect(Collectors.toMap(
                    Map.Entry::getKey,
                    row -> "Xid " + row.getKey() + " (" + row.getValue().name().split(" -- ", -1)[0] + ")"));

    private XidCatalog() {}

    /** The code's name as dcgm-exporter serves it in {@code err_msg}. */
    public static String description(int code) {
        return xid(code).name();
    }

    /** By the code alone. The text of a record, or a site's setting, can give it another. */
    public static Severity severityOf(int code) {
        return xid(code).severity();
    }

    public static XidClass classOf(int code) {
        return xid(code).xidClass();
    }

    /**
     * What it means that the driver, when asked, names a recovery action for a GPU. It is judged as Xid 154 is.
     *
     * @param action NVML's {@code nvmlDeviceGpuRecoveryAction_t}
     * @param xidSeverities the user's own severity for some codes
     */
    public static Optional<Finding> recoveryAction(
            long action, PciAddress gpu, Instant now, Map<Integer, Severity> xidSeverities) {
        if (action == RecoveryAction.NONE) {
            return Optional.empty();
        }
        Judgement judged = RecoveryAction.judge(action).overridden(xidSeverities.get(Judgement.RECOVERY_ACTION));
        return Optional.of(Finding.of(
                        judged.reason(),
                        judged.severity(),
                        now,
                        "The driver asks for a recovery of GPU " + gpu + ": " + judged.title(),
                        List.of("the GPU's recovery action is " + action + " (" + judged.title() + ")"),
                        judged.remedy().text(gpu))
                .withAction(judged.remedy().action())
                .on(gpu));
    }

    /** The code, and its name if it has one. */
    public static String title(int code) {
        String named = TITLES.get(code);
        return named == null ? "Xid " + code : named;
    }

    static Row xid(int code) {
        return XIDS.getOrDefault(code, UNKNOWN);
    }

    static Optional<Row> sxid(int code) {
        return Optional.ofNullable(SXIDS.get(code));
    }

    private static Map<Integer, Row> load(String name) {
        return TsvResource.rows(XidCatalog.class, name).stream()
                .collect(Collectors.toMap(cells -> Integer.valueOf(cells[0]), XidCatalog::row));
    }

    private static Row row(String[] cells) {
        return new Row(
                Severity.valueOf(cells[1].toUpperCase(Locale.ROOT)),
                Remedy.named(cells[2]),
                XidClass.valueOf(cells[3].toUpperCase(Locale.ROOT)),
                cells[4]);
    }

    record Row(Severity severity, Remedy remedy, XidClass xidClass, String name) {}
}
