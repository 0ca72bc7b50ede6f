package dev.gpuvitals.exporter.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;

/** A metric's name, type and help, encoded once. */
public final class Family {
    private final String name;
    private final Type type;
    private final String help;
    private final byte[] header;
    private final byte[] opening;

    public Family(String name, Type type, String help) {
        this(name, type, help, headerOf(name, type, help));
    }

    private Family(String name, Type type, String help, byte[] header) {
        this.name = name;
        this.type = type;
        this.help = help;
        this.header = header;
        this.opening = (name + "{").getBytes(UTF_8);
    }

    /** A histogram's {@code _bucket}, {@code _sum} or {@code _count}, which all stand under its one header. */
    public Family part(String suffix) {
        return new Family(name + suffix, type, help, header);
    }

    public String name() {
        return name;
    }

    public Type type() {
        return type;
    }

    public String help() {
        return help;
    }

    byte[] header() {
        return header;
    }

    byte[] opening() {
        return opening;
    }

    static String escape(String text) {
        return text.replace("\\", "\\\\").replace("\n", "\\n");
    }

    private static byte[] headerOf(String name, Type type, String help) {
        String helpLine = ("# HELP " + name + " " + escape(Labels.printable(help))).stripTrailing();
        return (helpLine + "\n# TYPE " + name + " " + type.name().toLowerCase(Locale.ROOT) + "\n").getBytes(UTF_8);
    }

    /** The types of the text format. */
    public enum Type {
        GAUGE,
        COUNTER,
        HISTOGRAM,
        UNTYPED
    }
}
