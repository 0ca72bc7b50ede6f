package dev.gpuvitals.exporter.otlp;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;

class SdkComplaintsTest {
    @Test
    void anHourOfFailuresIsSixLines() {
        List<String> lines = new ArrayList<>();
        SdkComplaints complaints = new SdkComplaints(lines::add);

        for (int second = 0; second < 3600; second++) {
            LogRecord record = new LogRecord(Level.SEVERE, "Failed\nto export");
            record.setThrown(new IOException("refused"));
            record.setInstant(Instant.parse("2026-01-01T00:00:00Z").plusSeconds(second));
            complaints.publish(record);
        }

        assertThat(lines).hasSize(6).containsOnly("Failed\\nto export (java.io.IOException: refused)");
    }
}
