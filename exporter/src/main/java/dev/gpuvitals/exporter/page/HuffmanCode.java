package dev.gpuvitals.exporter.page;

/** A complete prefix code, as RFC 1951 derives it from lengths. Every symbol has a word, even one that was not counted. */
final class HuffmanCode {
    static final int MAX_BITS = 15;

    final int[] lengths;

    /** With their first bit lowest, as they are sent. */
    final int[] words;

    HuffmanCode(int[] counts) {
        lengths = lengthsFor(counts);
        words = new int[counts.length];
        int[] next = new int[MAX_BITS + 2];
        for (int length : lengths) {
            next[length + 1]++;
        }
        for (int length = 2; length <= MAX_BITS; length++) {
            next[length] = (next[length - 1] + next[length]) << 1;
        }
        for (int symbol = 0; symbol < words.length; symbol++) {
            words[symbol] = Integer.reverse(next[lengths[symbol]]++) >>> (Integer.SIZE - lengths[symbol]);
        }
    }

    /** Shannon's lengths, shortened until no word is left over, since readers refuse a code with gaps. */
    private static int[] lengthsFor(int[] counts) {
        long total = 0;
        for (int count : counts) {
            total += count;
        }
        // Each symbol gets this much more, which keeps the rarest under the limit of bits.
        long floor = total / 8192 + 1;
        total += floor * counts.length;
        int[] lengths = new int[counts.length];
        int unused = 1 << MAX_BITS;
        for (int symbol = 0; symbol < counts.length; symbol++) {
            lengths[symbol] = Long.SIZE - Long.numberOfLeadingZeros((total - 1) / (counts[symbol] + floor));
            unused -= 1 << (MAX_BITS - lengths[symbol]);
        }
        while (unused > 0) {
            for (int length = 2; length <= MAX_BITS; length++) {
                int gain = 1 << (MAX_BITS - length);
                for (int symbol = 0; symbol < counts.length && gain <= unused; symbol++) {
                    if (lengths[symbol] == length) {
                        lengths[symbol]--;
                        unused -= gain;
                    }
                }
            }
        }
        return lengths;
    }
}
