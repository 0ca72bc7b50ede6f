package dev.gpuvitals.health.kernel;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.rule.internal.FindingTemplate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one record says about a device's health.
 *
 * @param title names the fault without quoting the log, so anyone may read it
 */
record Judgement(Reason reason, Severity severity, Remedy remedy, String title) {
    static final int RECOVERY_ACTION = 154;

    private static final int OFF_THE_BUS = 79;
    private static final int ROW_REMAPPED = 63;
    private static final int NVLINK = 74;
    private static final int VGPU_START = 78;

    /** Bits 0, 23 and 30 of Xid 74's first register, which NVIDIA says to ignore. */
    private static final long HARMLESS_LINK_BITS = 1L | 1L << 23 | 1L << 30;

    // Each is longer than the 15 characters of a process name, so a workload cannot forge one.
    private static final Pattern NEW_ACTION = Pattern.compile(
            "GPU recovery action changed from 0x(\\p{XDigit}{1,7}) \\([^)]*\\) to 0x(\\p{XDigit}{1,7})\\b");
    private static final Pattern LINK_EVENT = Pattern.compile("\\b(Fatal|Non-?fatal) +XC\\d+ +i\\d+ +Link ");
    private static final Pattern LINK_REGISTERS =
            Pattern.compile("detected on link \\d+ ?\\(((?:0x\\p{XDigit}{1,8}(?:, ?)?){1,9})\\)");
    private static final Pattern GUEST_REFUSED =
            Pattern.compile("Guest driver is incompatible with host driver|vGPU type is not supported");
    private static final Pattern SWITCH_WORD = Pattern.compile("\\): \\d+, (Fatal|Non-fatal)\\b");

    /** By code. The records of a storm share one, so that they compare as equal at once. */
    private static final List<Judgement> LISTED =
            IntStream.range(0, 256).mapToObj(Judgement::listed).toList();

    static Judgement of(KernelEvent event, Map<Integer, Severity> xidSeverities) {
        return switch (event.kind()) {
            case XID -> xid(event).overridden(xidSeverities.get(event.code()));
            case SXID -> sxid(event);
            // The driver prints this beside Xid 79, so a setting for one is meant for both.
            case FALLEN_OFF_BUS -> ofRule(event).overridden(xidSeverities.get(OFF_THE_BUS));
            case INIT_FAILED -> InitFailures.refine(ofRule(event), event.text());
            case API_MISMATCH -> ofRule(event);
            case MODULE_LOAD -> throw new IllegalArgumentException("a module load is no fault");
        };
    }

    /** Whether the code alone cannot tell a fault from a notice. */
    static boolean needsText(int code) {
        return code == NVLINK || code == RECOVERY_ACTION || isLinkEvent(code);
    }

    /** Whether this is Xid 154 saying that the GPU needs no recovery any more. */
    static boolean isRecovery(KernelEvent event) {
        return event.kind() == KernelEvent.Kind.XID
                && event.code() == RECOVERY_ACTION
                && newAction(event) == RecoveryAction.NONE;
    }

    private static Judgement ofRule(KernelEvent event) {
        FindingTemplate row = requireNonNull(DriverRules.of(event.kind()).finding());
        return new Judgement(
                Reason.ofLabel(row.reason()).orElseThrow(),
                row.severity(),
                new Remedy(row.action(), row.remedy()),
                row.message());
    }

    private static boolean isLinkEvent(int code) {
        return code >= 144 && code <= 150;
    }

    private static Judgement listed(int code) {
        XidCatalog.Row row = XidCatalog.xid(code);
        return new Judgement(reason(code, row.xidClass()), row.severity(), row.remedy(), XidCatalog.title(code));
    }

    private static Judgement xid(KernelEvent event) {
        int code = event.code();
        Judgement listed = code >= 0 && code < LISTED.size() ? LISTED.get(code) : listed(code);
        if (code == RECOVERY_ACTION) {
            int action = newAction(event);
            return action < 0 ? listed : recoveryAction(action);
        }
        if (PeerAccessErrors.isMarked(event)) {
            return new Judgement(
                    Reason.NVLINK_ERROR,
                    Severity.INFO,
                    Remedy.named("peer_access"),
                    "Xid 94 (a refused access to a peer GPU)");
        }
        if (code == VGPU_START && GUEST_REFUSED.matcher(event.text()).find()) {
            return new Judgement(
                    listed.reason,
                    Severity.CRITICAL,
                    listed.remedy,
                    "Xid 78 (the vGPU host refuses this guest driver)");
        }
        if (code == NVLINK && onlyHarmlessBits(event.text())) {
            return listed.as(Severity.INFO, Remedy.NONE);
        }
        Matcher link = isLinkEvent(code) ? LINK_EVENT.matcher(event.text()) : null;
        if (link != null && link.find(Math.max(0, event.text().indexOf("atal ") - "Non-f".length()))) {
            // A non-fatal one that does need a reset is followed by Xid 154.
            return link.group(1).equals("Fatal")
                    ? listed.as(Severity.CRITICAL, Remedy.RESET)
                    : listed.as(Severity.INFO, Remedy.NONE);
        }
        return listed;
    }

    private static Reason reason(int code, XidClass xidClass) {
        if (code == OFF_THE_BUS) {
            return Reason.GPU_FALLEN_OFF_BUS;
        }
        return switch (xidClass) {
            case MEMORY -> code == ROW_REMAPPED ? Reason.RESET_PENDING : Reason.GPU_MEMORY_ERROR;
            case NVLINK -> Reason.NVLINK_ERROR;
            case APPLICATION, HARDWARE, OTHER -> Reason.GPU_XID_ERROR;
        };
    }

    /** The action that an Xid 154 changed from; -1 if it does not say. */
    static int oldAction(KernelEvent event) {
        Matcher change = NEW_ACTION.matcher(event.text());
        return change.find() ? Integer.parseInt(change.group(1), 16) : -1;
    }

    /** The action that an Xid 154 changed to; -1 if it does not say. */
    static int newAction(KernelEvent event) {
        Matcher change = NEW_ACTION.matcher(event.text());
        return change.find() ? Integer.parseInt(change.group(2), 16) : -1;
    }

    private static Judgement recoveryAction(int number) {
        Judgement action = RecoveryAction.judge(number);
        return new Judgement(action.reason, action.severity, action.remedy, "Xid 154 (" + action.title + ")");
    }

    private static boolean onlyHarmlessBits(String text) {
        Matcher found = LINK_REGISTERS.matcher(text);
        if (!found.find()) {
            return false;
        }
        long[] registers = Arrays.stream(found.group(1).split("0x", -1))
                .skip(1)
                .mapToLong(digits -> Long.parseLong(digits.replace(",", "").strip(), 16))
                .toArray();
        // NVIDIA gives a meaning only to the first, third, fourth and fifth.
        boolean restClear = Arrays.stream(registers).limit(5).skip(2).allMatch(bits -> bits == 0);
        return restClear && registers[0] != 0 && (registers[0] & ~HARMLESS_LINK_BITS) == 0;
    }

    private static Judgement sxid(KernelEvent event) {
        Optional<XidCatalog.Row> row = XidCatalog.sxid(event.code());
        String title = "SXid " + event.code()
                + row.map(known -> " (" + known.name() + ")").orElse("");
        Judgement unsure = new Judgement(Reason.NVSWITCH_ERROR, Severity.WARNING, Remedy.WATCH, title);
        Optional<Judgement> listed = row.map(known -> unsure.as(known.severity(), known.remedy()));
        Matcher word = SWITCH_WORD.matcher(event.text());
        if (!word.find()) {
            return listed.orElse(unsure);
        }
        Judgement printed = word.group(1).equals("Fatal")
                ? unsure.as(Severity.CRITICAL, Remedy.RESET_FABRIC)
                : unsure.as(Severity.INFO, Remedy.NONE);
        return listed.map(known -> known.severity == printed.severity ? known : unsure)
                .orElse(printed);
    }

    Judgement as(Severity level, Remedy remedy) {
        return new Judgement(reason, level, remedy, title);
    }

    Judgement overridden(@Nullable Severity chosen) {
        if (chosen == null || chosen == severity) {
            return this;
        }
        if (chosen != Severity.CRITICAL) {
            return as(chosen, chosen == Severity.INFO ? Remedy.NONE : Remedy.WATCH);
        }
        // ResetPending belongs to GpuDegraded, which would not take the node out of service.
        return new Judgement(
                reason == Reason.RESET_PENDING ? Reason.GPU_MEMORY_ERROR : reason, chosen, Remedy.RESET, title);
    }
}
