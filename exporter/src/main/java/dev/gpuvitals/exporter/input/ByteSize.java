package dev.gpuvitals.exporter.input;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Converts {@code 64MiB}, {@code 64Mi}, {@code 1.5GB} or a bare number to bytes. */
public final class ByteSize implements ITypeConverter<Long> {
    private static final Pattern SIZE = Pattern.compile("(\\d{1,15}(?:\\.\\d{1,9})?) ?(?:([kmgt])(i)?)?b?");
    private static final BigDecimal LARGEST = BigDecimal.valueOf(1L << 50);

    @Override
    public Long convert(String text) {
        Matcher size = SIZE.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (size.matches()) {
            int power = size.group(2) == null ? 0 : "kmgt".indexOf(size.group(2)) + 1;
            BigDecimal unit =
                    BigDecimal.valueOf(size.group(3) == null ? 1000 : 1024).pow(power);
            BigDecimal bytes = new BigDecimal(size.group(1)).multiply(unit);
            if (bytes.compareTo(LARGEST) <= 0) {
                return bytes.longValue();
            }
        }
        throw new TypeConversionException(PlainText.quote(text) + " is not a size such as 500KiB, 64MiB or 1GB");
    }
}
