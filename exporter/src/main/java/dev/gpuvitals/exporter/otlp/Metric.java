package dev.gpuvitals.exporter.otlp;

import dev.gpuvitals.exporter.text.Family;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.sdk.common.InstrumentationScopeInfo;
import io.opentelemetry.sdk.metrics.data.AggregationTemporality;
import io.opentelemetry.sdk.metrics.data.Data;
import io.opentelemetry.sdk.metrics.data.DoublePointData;
import io.opentelemetry.sdk.metrics.data.GaugeData;
import io.opentelemetry.sdk.metrics.data.LongPointData;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.metrics.data.MetricDataType;
import io.opentelemetry.sdk.metrics.data.SumData;
import io.opentelemetry.sdk.resources.Resource;
import java.util.List;

/** One family's points, in the form that the SDK sends. */
final class Metric implements MetricData {
    private static final InstrumentationScopeInfo SCOPE = InstrumentationScopeInfo.create(SdkExport.NAME);

    private final Resource resource;
    private final Family family;
    private final MetricDataType type;
    private final Data<?> data;

    private Metric(Resource resource, Family family, MetricDataType type, Data<?> data) {
        this.resource = resource;
        this.family = family;
        this.type = type;
        this.data = data;
    }

    /** A cumulative sum if it rises, else a gauge; of integers if every value is one. */
    static Metric of(Resource resource, Family family, boolean rises, List<Point> points) {
        if (points.stream().allMatch(point -> point.value() instanceof Long)) {
            List<LongPointData> whole = points.stream()
                    .map(p -> LongPointData.create(
                            p.start(), p.time(), p.attributes(), p.value().longValue()))
                    .toList();
            return rises
                    ? new Metric(
                            resource,
                            family,
                            MetricDataType.LONG_SUM,
                            SumData.createLongSumData(true, AggregationTemporality.CUMULATIVE, whole))
                    : new Metric(resource, family, MetricDataType.LONG_GAUGE, GaugeData.createLongGaugeData(whole));
        }
        List<DoublePointData> decimal = points.stream()
                .map(p -> DoublePointData.create(
                        p.start(), p.time(), p.attributes(), p.value().doubleValue(), List.of()))
                .toList();
        return rises
                ? new Metric(
                        resource,
                        family,
                        MetricDataType.DOUBLE_SUM,
                        SumData.createDoubleSumData(true, AggregationTemporality.CUMULATIVE, decimal))
                : new Metric(resource, family, MetricDataType.DOUBLE_GAUGE, GaugeData.createDoubleGaugeData(decimal));
    }

    @Override
    public Resource getResource() {
        return resource;
    }

    @Override
    public InstrumentationScopeInfo getInstrumentationScopeInfo() {
        return SCOPE;
    }

    @Override
    public String getName() {
        return family.name();
    }

    @Override
    public String getDescription() {
        return family.help();
    }

    /** None, since a Prometheus back end would append it to the name. */
    @Override
    public String getUnit() {
        return "";
    }

    @Override
    public MetricDataType getType() {
        return type;
    }

    @Override
    public Data<?> getData() {
        return data;
    }

    /** Times are in nanoseconds since the epoch; a gauge's start is 0. */
    record Point(long start, long time, Attributes attributes, Number value) {}
}
