package dev.gpuvitals.fleet.prometheus.internal;

import dev.gpuvitals.health.input.internal.InputException;
import dev.gpuvitals.health.input.internal.SettingsFile;
import dev.gpuvitals.health.pem.internal.KeyStores;
import dev.gpuvitals.health.pem.internal.Pem;
import dev.gpuvitals.health.pem.internal.ServerTrust;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** The TLS settings for reaching Prometheus. */
final class ClientTls {
    private ClientTls() {}

    /** With no authority, Java's own list is trusted. The key may be in the certificate's file. */
    static SSLContext context(
            @Nullable Path authority, @Nullable Path certificate, @Nullable Path key, boolean skipVerify) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    certificate == null ? null : identity(certificate, key == null ? certificate : key),
                    skipVerify
                            ? new TrustManager[] {ServerTrust.anyone()}
                            : authority == null ? null : trust(authority),
                    null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw new InputException("the TLS settings cannot be used: " + e.getMessage(), e);
        }
    }

    /** HttpClient wants a context even for plain HTTP, and a real one is slow to set up. This one cannot be used. */
    static SSLContext none() {
        return new SSLContext(null, null, "none") {};
    }

    /** A file that a flag names. It may be a pipe, as from a shell's process substitution. */
    static String read(String flag, Path file) {
        try {
            return SettingsFile.read(file);
        } catch (InputException e) {
            // The name is left out, in case someone gave the secret in place of its file.
            throw new InputException(flag + String.valueOf(e.getMessage()).replace(file.toString(), ""));
        }
    }

    private static TrustManager[] trust(Path authority) throws GeneralSecurityException, IOException {
        return new TrustManager[] {KeyStores.trustManager(certificates("--prometheus-ca-file", authority))};
    }

    private static KeyManager[] identity(Path certificate, Path keyFile) throws GeneralSecurityException, IOException {
        List<X509Certificate> chain = certificates("--prometheus-cert-file", certificate);
        PrivateKey key;
        try {
            key = Pem.privateKey(
                    read("--prometheus-key-file", keyFile), chain.get(0).getPublicKey());
        } catch (GeneralSecurityException e) {
            throw new InputException("--prometheus-key-file: " + keyFile + " " + e.getMessage(), e);
        }
        return KeyStores.keyManagers(chain, key);
    }

    private static List<X509Certificate> certificates(String flag, Path file) {
        try {
            return Pem.certificates(read(flag, file));
        } catch (GeneralSecurityException e) {
            throw new InputException(flag + ": " + file + " " + e.getMessage(), e);
        }
    }
}
