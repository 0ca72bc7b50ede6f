package dev.gpuvitals.exporter.http;

record MarkedRoute(Route route, boolean mayBlock, boolean takesAnyMethod) implements Route {
    @Override
    public Reply get(Request request) {
        return route.get(request);
    }
}
