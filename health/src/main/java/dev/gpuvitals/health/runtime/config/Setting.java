package dev.gpuvitals.health.runtime.config;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;

/**
 * A value of a TOML or JSON document, with the place where it is written.
 *
 * @param value a map or list of settings, a string, a long, a boolean, or something that no rule looks into
 */
record Setting(Object value, Place place) {
    /** The deepest nesting that is read. Real configs reach 8. */
    static final int MAX_DEPTH = 64;

    static Setting emptyTable(Place place) {
        return new Setting(Map.of(), place);
    }

    /** The keys of a table; none for any other value. */
    @SuppressWarnings("unchecked") // The parsers build no other kind of map.
    Map<String, Setting> entries() {
        return value instanceof Map<?, ?> map ? (Map<String, Setting>) map : Map.of();
    }

    boolean isTable() {
        return value instanceof Map;
    }

    Optional<Setting> find(String... path) {
        Optional<Setting> at = Optional.of(this);
        for (String key : path) {
            at = at.map(table -> table.entries().get(key));
        }
        return at;
    }

    /** The table under a key, or an empty one at this place. */
    Setting table(String key) throws Refusal {
        return typed(key, Map.class, "a table").isPresent()
                ? requireNonNull(entries().get(key))
                : emptyTable(place);
    }

    Optional<String> text(String key) throws Refusal {
        return typed(key, String.class, "a quoted string");
    }

    Optional<Boolean> flag(String key) throws Refusal {
        return typed(key, Boolean.class, "true or false, without quotes");
    }

    Optional<Long> number(String key) throws Refusal {
        return typed(key, Long.class, "a whole number, without quotes");
    }

    /** The strings of a list, each at the place of the list. */
    Optional<List<String>> texts(String key) throws Refusal {
        String wanted = "a list of quoted strings";
        Optional<?> found = typed(key, List.class, wanted);
        if (found.isEmpty()) {
            return Optional.empty();
        }
        List<String> texts = new ArrayList<>();
        for (Object item : (List<?>) found.get()) {
            if (!(((Setting) item).value() instanceof String text)) {
                throw wrongType(key, wanted);
            }
            texts.add(text);
        }
        return Optional.of(texts);
    }

    /** Where a key is written, or else where this table is. */
    Place placeOf(String key) {
        return find(key).map(Setting::place).orElse(place);
    }

    Setting with(String key, Setting child) {
        Map<String, Setting> copy = new LinkedHashMap<>(entries());
        copy.put(key, child);
        return new Setting(copy, place);
    }

    /** Merges tables key by key; anything else is replaced. */
    Setting overlaidWith(Setting later) {
        if (!isTable() || !later.isTable()) {
            return later;
        }
        Map<String, Setting> merged = new LinkedHashMap<>(entries());
        later.entries().forEach((key, child) -> merged.merge(key, child, Setting::overlaidWith));
        return new Setting(merged, later.entries().isEmpty() ? place : later.place());
    }

    /** The first setting, at any depth, whose key and value pass the test. */
    Optional<Setting> search(BiPredicate<String, Setting> test) {
        for (Map.Entry<String, Setting> entry : entries().entrySet()) {
            Setting child = entry.getValue();
            Optional<Setting> found = test.test(entry.getKey(), child) ? Optional.of(child) : child.search(test);
            if (found.isPresent()) {
                return found;
            }
        }
        return Optional.empty();
    }

    /** The first place that names NVIDIA's runtime, whether or not it is where the runtime would look. */
    Optional<Place> nvidiaDefinition() {
        return search((key, child) -> (key.equals("nvidia") && child.isTable())
                        || (child.value() instanceof String text && text.contains("nvidia-container-runtime")))
                .map(Setting::place);
    }

    private <T> Optional<T> typed(String key, Class<T> type, String wanted) throws Refusal {
        Optional<Object> found = find(key).map(Setting::value);
        if (found.isPresent() && !type.isInstance(found.get())) {
            throw wrongType(key, wanted);
        }
        return found.map(type::cast);
    }

    private Refusal wrongType(String key, String wanted) {
        return new Refusal(placeOf(key), key + " has the wrong type", "write " + key + " as " + wanted);
    }

    @Override
    public String toString() {
        return "a setting at " + place;
    }
}
