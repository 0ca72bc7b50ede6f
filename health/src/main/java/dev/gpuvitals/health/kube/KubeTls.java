package dev.gpuvitals.health.kube;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpuvitals.health.input.internal.InputException;
import dev.gpuvitals.health.input.internal.SettingsFile;
import dev.gpuvitals.health.pem.internal.KeyStores;
import dev.gpuvitals.health.pem.internal.Pem;
import dev.gpuvitals.health.pem.internal.ServerTrust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** Turns a kubeconfig's certificates and keys into TLS settings. */
final class KubeTls {
    private static final char DER_SEQUENCE = 0x30;

    private KubeTls() {}

    /** The text of {@code key-data}, else of the file {@code key}; empty if neither is set. */
    static String pem(JsonNode entry, String key) throws IOException {
        String data = Json.text(entry, key + "-data");
        String file = Json.text(entry, key);
        if (!data.isEmpty()) {
            return decode(data);
        } else if (file.isEmpty()) {
            return "";
        }
        try {
            String text = SettingsFile.read(readable(file));
            if (text.isBlank() && key.endsWith("certificate-authority")) {
                // A cluster whose server has a public certificate may give its pods an empty ca.crt.
                return "";
            } else if (!text.contains("-----BEGIN ")) {
                throw new IOException(Json.message(file) + " holds nothing in PEM form");
            }
            return text;
        } catch (InputException e) {
            throw new IOException(Json.message(String.valueOf(e.getMessage())), e);
        }
    }

    static Path readable(String name) throws IOException {
        Path file = Path.of(name);
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new IOException("cannot read " + Json.message(name));
        }
        return file;
    }

    /** Each text is PEM, or empty. The kubelet keeps its certificate and key in one file, which then is both texts. */
    static SSLContext context(String authority, boolean skipVerify, String certificate, String key) throws IOException {
        String part = "certificate authority";
        try {
            TrustManager[] trust = null;
            if (skipVerify) {
                trust = new TrustManager[] {ServerTrust.anyone()};
            } else if (!authority.isEmpty()) {
                trust = new TrustManager[] {ServerTrust.theseOrJavas(Pem.certificates(authority))};
            }
            KeyManager[] identity = null;
            if (!certificate.isEmpty() && !key.isEmpty()) {
                part = "client certificate";
                List<X509Certificate> chain = Pem.certificates(certificate);
                part = "client key";
                identity = KeyStores.keyManagers(
                        chain, Pem.privateKey(key, chain.get(0).getPublicKey()));
            }
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(identity, trust, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IOException(
                    "its " + part + " cannot be used: " + Json.message(String.valueOf(e.getMessage())), e);
        }
    }

    /** It should be PEM in base64, but may be PEM itself, or the body of one certificate. */
    static String decode(String data) {
        if (data.contains("-----BEGIN ")) {
            return data;
        }
        try {
            String text = new String(Base64.getMimeDecoder().decode(data), ISO_8859_1);
            if (text.indexOf(DER_SEQUENCE) == 0 && !text.contains("-----BEGIN ")) {
                return "-----BEGIN CERTIFICATE-----" + data + "-----END CERTIFICATE-----";
            }
            return text.isEmpty() ? data : text;
        } catch (IllegalArgumentException notBase64) {
            return data;
        }
    }
}
