package dev.gpuvitals.exporter.control;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One exchange on the control socket: a line of words, answered by a flag and a text. */
final class ControlSocket implements AutoCloseable {
    static final String ANY = "*";

    private static final int MAX_ANSWER_CHARS = 16_000;

    private final SocketChannel channel;
    private final CompletableFuture<Boolean> finished = new CompletableFuture<>();

    /** Unix channels have no time-out of their own, so this one is closed at the deadline. */
    @SuppressWarnings("FutureReturnValueIgnored")
    ControlSocket(SocketChannel channel, Duration deadline) {
        this.channel = channel;
        finished.completeOnTimeout(false, deadline.toMillis(), TimeUnit.MILLISECONDS)
                .thenRun(this::hangUp);
    }

    /** It lies in a folder that only its owner may enter, since a socket is born with the umask's mode. */
    static Path in(Path stateDir) {
        return stateDir.resolve("control").resolve("agent.sock");
    }

    Controls.Answer ask(String request) throws IOException {
        out().writeUTF(request);
        return new Controls.Answer(in().readBoolean(), in().readUTF());
    }

    String readRequest() throws IOException {
        return in().readUTF();
    }

    void answer(Controls.Answer answer) throws IOException {
        out().writeBoolean(answer.done());
        out().writeUTF(answer.text().substring(0, Math.min(answer.text().length(), MAX_ANSWER_CHARS)));
    }

    @Override
    public void close() {
        finished.complete(true);
    }

    private DataInputStream in() {
        return new DataInputStream(Channels.newInputStream(channel));
    }

    private DataOutputStream out() {
        return new DataOutputStream(Channels.newOutputStream(channel));
    }

    private void hangUp() {
        try {
            channel.close();
        } catch (IOException alreadyBroken) {
            // There is nothing left to release.
        }
    }
}
