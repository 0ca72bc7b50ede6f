package dev.gpuvitals.exporter.http;

import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.exporter.input.PlainText;
import dev.gpuvitals.exporter.input.TextFile;
import dev.gpuvitals.exporter.input.YamlNode;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Optional;

/**
 * PEM text that a web config gives in place, as {@code cert}, or in a file, as {@code cert_file}. The file wins.
 *
 * @param node the key that gives it
 */
record PemSetting(YamlNode node, Optional<Path> file) {

    @FunctionalInterface
    interface Parser<T> {
        T parse(String pem) throws GeneralSecurityException;
    }

    /** A relative path starts at the web config's folder. */
    static Optional<PemSetting> find(YamlNode tls, String key, Path webConfig) {
        YamlNode named = tls.get(key + "_file");
        if (named.text().isPresent()) {
            String name = named.requiredText();
            if (name.contains("-----") || !name.equals(PlainText.escape(name))) {
                throw named.error("must be a path; PEM text belongs under " + key);
            }
            return Optional.of(new PemSetting(named, Optional.of(webConfig.resolveSibling(name))));
        }
        return tls.get(key).text().map(inline -> new PemSetting(tls.get(key), Optional.empty()));
    }

    <T> T read(Parser<T> parser) {
        try {
            return parser.parse(file.isPresent() ? TextFile.read(file.get()) : node.requiredText());
        } catch (UsageException e) {
            throw node.error(String.valueOf(e.getMessage()));
        } catch (GeneralSecurityException e) {
            throw node.error(file.map(path -> path + ": ").orElse("") + PlainText.escape("" + e.getMessage()));
        }
    }
}
