package dev.gpuvitals.health.kernel;

import dev.gpuvitals.health.kernel.KernelEvent.Kind;
import dev.gpuvitals.health.model.PciAddress;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the driver's messages. Everything is matched from the start of a message, because a workload chooses the
 * {@code name=} in the middle. One thread feeds it the messages of one log, in order.
 */
final class DriverMessages {
    /** The kernel cuts a record at about this length. */
    static final int MAX_TEXT = 1024;

    private static final String PCI = "(\\p{XDigit}{4,8}:\\p{XDigit}{2}:\\p{XDigit}{2})(?:\\.\\p{XDigit})?";
    private static final Pattern XID = Pattern.compile("NVRM: Xid \\((?:PCI:)?" + PCI + "[^)]{0,40}\\): (\\d{1,9})\\b");
    private static final Pattern SXID = Pattern.compile(
            "(?:nvidia-nvswitch\\d*: )?SXid \\((?:PCI:)?" + PCI + "\\): (\\d{1,9})\\b(?!, (?:Severity|Data) )");
    private static final Pattern LOST =
            Pattern.compile("NVRM: GPU (?:at )?(?:PCI:)?" + PCI + "(?:: GPU)? has fallen off the bus");
    private static final Pattern LOST_AT_PROBE =
            Pattern.compile("NVRM: The NVIDIA GPU " + PCI + ".{0,120}fallen off the bus");
    private static final Pattern INIT_FAILED =
            Pattern.compile("NVRM: (?:GPU " + PCI + ": |GPU\\d+ )?RmInitAdapter failed");
    private static final Pattern INIT_CAUSE = Pattern.compile("NVRM: (?:GPU ?\\S+ )?RmInitAdapter: ");

    private String previous = "";

    /** Whether the message is the first of several lines, which most log forms print apart. */
    static boolean hasMoreLines(String message) {
        return (message.startsWith("NVRM: The NVIDIA GPU ") && !message.contains("fallen off the bus"))
                || (message.startsWith("NVRM: API mismatch") && !message.contains("Please"));
    }

    /** Reads a whole message, with its lines joined in any of the ways that logs join them. */
    Optional<KernelEvent> read(String message) {
        String text = oneLine(message);
        String before = previous;
        previous = text;
        Matcher found = XID.matcher(text);
        if (found.lookingAt()) {
            return event(Kind.XID, Integer.parseInt(found.group(2)), found.group(1), text);
        }
        if (found.usePattern(SXID).lookingAt()) {
            return event(Kind.SXID, Integer.parseInt(found.group(2)), found.group(1), text);
        }
        if (found.usePattern(LOST).lookingAt()
                || found.usePattern(LOST_AT_PROBE).lookingAt()) {
            return event(Kind.FALLEN_OFF_BUS, KernelEvent.NO_CODE, found.group(1), text);
        }
        if (found.usePattern(INIT_FAILED).lookingAt()) {
            String cause = INIT_CAUSE.matcher(before).lookingAt() ? " (after: " + before + ")" : "";
            return event(Kind.INIT_FAILED, KernelEvent.NO_CODE, found.group(1), text + cause);
        }
        if (text.startsWith("NVRM: API mismatch")) {
            return event(Kind.API_MISMATCH, KernelEvent.NO_CODE, null, text);
        }
        if (text.startsWith("NVRM: loading NVIDIA")) {
            return event(Kind.MODULE_LOAD, KernelEvent.NO_CODE, null, text);
        }
        return Optional.empty();
    }

    private static Optional<KernelEvent> event(Kind kind, int code, @Nullable String address, String text) {
        if (address == null) {
            return Optional.of(new KernelEvent(kind, code, null, text));
        }
        // The pattern has checked the form, and a storm brings too many records to match it twice.
        int end = address.length();
        PciAddress pci = new PciAddress(
                HexFormat.fromHexDigits(address, 0, end - 6),
                HexFormat.fromHexDigits(address, end - 5, end - 3),
                HexFormat.fromHexDigits(address, end - 2, end));
        return Optional.of(new KernelEvent(kind, code, pci, text));
    }

    private static String oneLine(String message) {
        String text = message.length() > MAX_TEXT ? message.substring(0, MAX_TEXT) : message;
        if (text.indexOf('\\') < 0 && text.indexOf('#') < 0 && text.indexOf('\n') < 0) {
            return text.strip();
        }
        return text.replace("\\x0a", "\n")
                .replace("#012", "\n")
                .replace("\\n", "\n")
                .replace("\nNVRM: ", " ")
                .replace('\n', ' ')
                .strip();
    }
}
