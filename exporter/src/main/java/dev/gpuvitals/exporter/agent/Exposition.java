package dev.gpuvitals.exporter.agent;

import dev.gpuvitals.exporter.exposition.DcgmSeries;
import dev.gpuvitals.exporter.metrics.OwnSeries;
import dev.gpuvitals.exporter.state.AgentState;
import dev.gpuvitals.exporter.text.SeriesSink;
import dev.gpuvitals.exporter.text.TextEncoder;
import dev.gpuvitals.exporter.window.Windows;

/** Every series that the agent serves. */
record Exposition(DcgmSeries dcgm, Windows windows, OwnSeries own) {

    void render(TextEncoder page, AgentState state) {
        writeReadings(page, state);
        own.write(page, state);
    }

    void export(SeriesSink sink, AgentState state) {
        writeReadings(sink, state);
        own.export(sink, state);
    }

    private void writeReadings(SeriesSink sink, AgentState state) {
        dcgm.write(sink, state.readings(), state.counters(), state.workloads());
        windows.write(sink, state.readings().nanos());
    }
}
