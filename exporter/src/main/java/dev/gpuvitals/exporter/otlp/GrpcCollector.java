package dev.gpuvitals.exporter.otlp;

import dev.gpuvitals.health.rpc.internal.GrpcClient;
import dev.gpuvitals.health.rpc.internal.GrpcReply;
import dev.gpuvitals.health.rpc.internal.GrpcRequest;
import dev.gpuvitals.health.rpc.internal.TcpTransport;
import io.opentelemetry.sdk.common.export.Compressor;
import io.opentelemetry.sdk.common.export.GrpcSenderConfig;
import io.opentelemetry.sdk.common.export.MessageWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** One signal's method of a collector. Each request has a connection of its own, so nothing is held between exports. */
final class GrpcCollector {
    private static final int MAX_REPLY_BYTES = 4 << 20;

    private final GrpcSenderConfig config;
    private final @Nullable SSLContext tls;

    GrpcCollector(GrpcSenderConfig config) {
        this.config = config;
        tls = config.getEndpoint().getScheme().equals("https") ? orDefault(config.getSslContext()) : null;
    }

    GrpcRequest encode(MessageWriter message) throws IOException {
        Map<String, String> metadata = new HashMap<>();
        config.getHeadersSupplier()
                .get()
                .forEach((name, values) -> metadata.put(name.toLowerCase(Locale.ROOT), String.join(",", values)));
        Compressor compressor = config.getCompressor();
        if (compressor == null) {
            metadata.remove(GrpcRequest.ENCODING);
        } else {
            metadata.put(GrpcRequest.ENCODING, compressor.getEncoding());
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = compressor == null ? bytes : compressor.compress(bytes)) {
            message.writeMessage(out);
        }
        return new GrpcRequest(config.getFullMethodName(), metadata, List.of(bytes.toByteArray()));
    }

    /** Returns when the collector has taken the request. The SDK makes no use of the reply. */
    void export(GrpcRequest request, Duration time) throws IOException {
        URI url = config.getEndpoint();
        String authority = url.getPort() < 0 ? url.getHost() : url.getHost() + ":" + url.getPort();
        try (GrpcClient client = new GrpcClient(
                deadline -> TcpTransport.connect(url, tls, deadline), url.getScheme(), authority, MAX_REPLY_BYTES)) {
            client.call(request, time, GrpcReply::remaining);
        }
    }

    /** The SDK makes a context of the certificate variables, and none where none is set. */
    private static SSLContext orDefault(@Nullable SSLContext given) {
        try {
            return given == null ? SSLContext.getDefault() : given;
        } catch (NoSuchAlgorithmException broken) {
            throw new IllegalStateException("this Java has no TLS", broken);
        }
    }
}
