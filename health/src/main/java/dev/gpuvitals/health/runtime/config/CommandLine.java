package dev.gpuvitals.health.runtime.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The words of a daemon's command line. They can hold tokens, so they are never printed. */
public record CommandLine(List<String> words) {
    public static final CommandLine NONE = new CommandLine(List.of());

    /** Splits a line of a unit or an environment file, where a flag's value has no spaces. */
    public static CommandLine split(String line) {
        return new CommandLine(Pattern.compile("[\\s\"']+").splitAsStream(line).toList());
    }

    /** The last value of a flag with any of these spellings. */
    public Optional<String> value(String... names) {
        return values(names).stream().reduce((earlier, later) -> later);
    }

    /** Every value of a flag, written as {@code --name=value} or {@code --name value}. */
    public List<String> values(String... names) {
        List<String> values = new ArrayList<>();
        for (int i = 0; i < words.size(); i++) {
            for (String name : names) {
                if (words.get(i).startsWith(name + "=")) {
                    values.add(words.get(i).substring(name.length() + 1));
                } else if (words.get(i).equals(name) && i + 1 < words.size()) {
                    values.add(words.get(i + 1));
                }
            }
        }
        return values;
    }

    public boolean has(String name) {
        return words.stream().anyMatch(word -> word.equals(name) || word.startsWith(name + "="));
    }

    @Override
    public String toString() {
        return "a command line";
    }
}
