package dev.gpuvitals.exporter.text;

/** Takes series, those of one family together. A series has the labels of both sets, which share no name. */
public interface SeriesSink {
    void whole(Family family, Labels entity, Labels extra, long value);

    void decimal(Family family, Labels entity, Labels extra, double value);
}
