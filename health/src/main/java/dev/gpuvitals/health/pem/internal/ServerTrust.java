package dev.gpuvitals.health.pem.internal;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Which servers a client trusts. Java checks the host's name in the trust manager too. */
public final class ServerTrust extends X509ExtendedTrustManager {
    private final @Nullable X509ExtendedTrustManager own;

    private ServerTrust(@Nullable X509ExtendedTrustManager own) {
        this.own = own;
    }

    /** Any certificate, under any name. */
    public static ServerTrust anyone() {
        return new ServerTrust(null);
    }

    /** Java's own long list is read only for a server that these authorities do not vouch for. */
    public static ServerTrust theseOrJavas(List<X509Certificate> authorities)
            throws GeneralSecurityException, IOException {
        return new ServerTrust((X509ExtendedTrustManager) KeyStores.trustManager(authorities));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        check(trust -> trust.checkServerTrusted(chain, type));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        check(trust -> trust.checkServerTrusted(chain, type, socket));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        check(trust -> trust.checkServerTrusted(chain, type, engine));
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        throw new CertificateException("no client is trusted");
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        checkClientTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        checkClientTrusted(chain, type);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }

    private void check(TrustCheck check) throws CertificateException {
        if (own == null) {
            return;
        }
        try {
            check.against(own);
        } catch (CertificateException refusal) {
            try {
                TrustManagerFactory javas = TrustManagerFactory.getInstance("PKIX");
                javas.init((KeyStore) null);
                check.against((X509ExtendedTrustManager) javas.getTrustManagers()[0]);
            } catch (GeneralSecurityException | RuntimeException alsoRefusedOrNoList) {
                throw refusal;
            }
        }
    }

    private interface TrustCheck {
        void against(X509ExtendedTrustManager trust) throws CertificateException;
    }
}
