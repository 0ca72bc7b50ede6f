package dev.gpuvitals.exporter.cli;

import static java.util.Objects.requireNonNullElse;

import picocli.CommandLine.IVersionProvider;

/** The release, as the jar's manifest gives it. */
public final class Version implements IVersionProvider {
    public static String number() {
        return requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "unpackaged");
    }

    @Override
    public String[] getVersion() {
        return new String[] {"gpu-vitals " + number()};
    }
}
