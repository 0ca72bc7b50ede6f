package dev.gpuvitals.health.bundle;

import dev.gpuvitals.health.host.Secrets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Masks every argument of a command but the names of its flags, and the few values that a diagnosis needs. */
final class FlagScrubber {
    private static final Pattern DAEMON =
            Pattern.compile("containerd|crio|dockerd|cri-dockerd|kubelet|kubelite|k3s.*|rke2|k0s");
    private static final Pattern NEEDED_FLAG =
            Pattern.compile("--?(?:[acd]|address|config|config-file|config-dir|docker"
                    + "|data-dir|container-runtime(?:-endpoint)?|(?:default|add)-runtime|exec-opt|cgroup-(?:manager|driver)"
                    + "|hooks-dir|runtimes|cdi-spec-dirs)");
    private static final Set<String> NEEDED_WORDS = Set.of("server", "agent", "config", "status", "wipe");
    private static final Pattern FLAG = Pattern.compile("--[a-z][a-z0-9-]*|-[a-zA-Z]");
    private static final Pattern PLAIN_VALUE = Pattern.compile("(?:unix:)?[\\w./=${}-]*");
    private static final Pattern WORD = Pattern.compile("[^\\s\0\"']+");
    private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_]+=");

    /** The flag whose value may come as the next word. */
    private String pending = "";

    private FlagScrubber() {}

    /** For {@code /proc/PID/cmdline}. Of a program that is no node daemon, only the name is kept. */
    static String commandLine(String line) {
        Matcher first = WORD.matcher(line);
        if (!first.lookingAt()) {
            return "";
        }
        String program = first.group();
        return DAEMON.matcher(program.substring(program.lastIndexOf('/') + 1)).matches()
                ? program + new FlagScrubber().words(line.substring(first.end()))
                : program + "\0";
    }

    /** For a systemd unit, or a file of flags or variables. Its lines keep their numbers. */
    static String file(String text) {
        FlagScrubber scrubber = new FlagScrubber();
        List<String> kept = new ArrayList<>();
        for (String line : text.split("\n", -1)) {
            String rest = line.strip();
            Matcher variable = VARIABLE.matcher(rest);
            int start = variable.lookingAt() ? variable.end() : 0;
            Matcher program = WORD.matcher(rest).region(start, rest.length());
            if (rest.startsWith("ExecStart=") && program.lookingAt()) {
                start = program.end();
            }
            if (rest.startsWith("#") || rest.startsWith(";")) {
                kept.add("");
            } else if (rest.matches("\\[\\w+]")) {
                kept.add(rest);
            } else {
                kept.add(rest.substring(0, start) + scrubber.words(rest.substring(start)));
            }
        }
        return String.join("\n", kept);
    }

    private String words(String text) {
        return WORD.matcher(text).replaceAll(word -> Matcher.quoteReplacement(word(word.group())));
    }

    private String word(String word) {
        if (word.equals("\\")) {
            return word;
        }
        String[] parts = word.split("=", 2);
        String before = pending;
        pending = "";
        if (!FLAG.matcher(parts[0]).matches() && !NEEDED_FLAG.matcher(parts[0]).matches()) {
            return NEEDED_WORDS.contains(word) ? word : value(before, word);
        } else if (parts.length == 2) {
            return parts[0] + "=" + value(parts[0], parts[1]);
        }
        pending = word;
        return word;
    }

    private static String value(String flag, String value) {
        return NEEDED_FLAG.matcher(flag).matches() && PLAIN_VALUE.matcher(value).matches() ? value : Secrets.MASK;
    }
}
