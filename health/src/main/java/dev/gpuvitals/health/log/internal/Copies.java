package dev.gpuvitals.health.log.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.health.kernel.Moment;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** Knows a kernel record that an earlier file held too, as syslog and kern.log both do. One thread owns it. */
final class Copies {
    /** Past this many different records, a copy of a new one counts again. */
    private static final int MAX_RECORDS = 20_000;

    /** How much later one log may date a record than another. */
    private static final Duration SKEW = Duration.ofMinutes(1);

    private static final int FILTER_BITS = 18;

    private final Map<Long, Seen> records = new HashMap<>();

    /** A bit for each record that has been held. It fits the processor's cache, and spares a storm most look-ups. */
    private final BitSet filter = new BitSet(1 << FILTER_BITS);

    /** Whether an earlier text of its host had it at least as often as this one has so far. */
    boolean isCopy(int text, LogEvent.Match match) {
        long key = fingerprint(match);
        int bit = (int) (key >>> (Long.SIZE - FILTER_BITS));
        if (records.size() == MAX_RECORDS && !filter.get(bit)) {
            return false;
        }
        Seen seen = records.get(key);
        if (seen == null) {
            if (records.size() == MAX_RECORDS) {
                return false;
            }
            seen = new Seen(match.host(), match.at());
            records.put(key, seen);
            filter.set(bit);
        }
        if (seen.text != text) {
            seen.text = text;
            seen.inText = 0;
        }
        if (seen.inText < seen.counted && !isLater(match.at(), seen.last)) {
            seen.inText++;
            return true;
        }
        seen.inText = ++seen.counted;
        seen.last = match.at();
        return false;
    }

    /** After a boot, the same words are a new fault. */
    void forget(String host) {
        records.values().removeIf(seen -> seen.host.equals(host));
    }

    private static boolean isLater(Moment at, Moment last) {
        return LogClock.isDated(last)
                && LogClock.isDated(at)
                && at.wall().isAfter(last.wall().plus(SKEW));
    }

    /** 64 bits that stand for a record's host, rule and text. */
    private static long fingerprint(LogEvent.Match match) {
        return mix(mix(match.rule().id().hashCode(), match.host()), match.text());
    }

    /** Takes eight bytes at a time, since a storm brings millions of texts. */
    private static long mix(long start, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        long hash = mix(start, (long) bytes.length << Integer.SIZE);
        int at = 0;
        for (; at <= bytes.length - Long.BYTES; at += Long.BYTES) {
            hash = mix(hash, LineBytes.eight(bytes, at));
        }
        long rest = 0;
        for (; at < bytes.length; at++) {
            rest = rest << Byte.SIZE | (bytes[at] & 0xff);
        }
        return mix(hash, rest);
    }

    private static long mix(long hash, long word) {
        long spread = (hash ^ word) * 0x9e3779b97f4a7c15L;
        spread = (spread ^ spread >>> 32) * 0xd6e8feb86659fd93L;
        return spread ^ spread >>> 32;
    }

    private static final class Seen {
        final String host;
        int text;
        long inText;
        long counted;
        Moment last;

        Seen(String host, Moment first) {
            this.host = host;
            last = first;
        }
    }
}
