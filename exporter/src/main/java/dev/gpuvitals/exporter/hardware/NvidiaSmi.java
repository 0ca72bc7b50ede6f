package dev.gpuvitals.exporter.hardware;

import dev.gpuvitals.exporter.input.PlainText;
import java.io.IOException;
import java.io.StringReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** Asks {@code nvidia-smi}, and only ever to read. Values come by GPU UUID, and then by a {@link Counterpart}'s name. */
final class NvidiaSmi {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Programs programs;
    private final String program;
    private final List<String> properties;
    private Optional<String> xmlTrouble = Optional.empty();

    /** One property that a release does not know fails the whole query, so only those in its help are asked for. */
    NvidiaSmi(Programs programs, String program, Collection<Counterpart> wanted)
            throws IOException, InterruptedException {
        this.programs = programs;
        this.program = program;
        String help = run("--help-query-gpu");
        List<String> headings =
                help.lines().filter(line -> line.startsWith("\"")).toList();
        properties = Stream.concat(
                        Stream.of("uuid"),
                        wanted.stream()
                                .flatMap(counterpart -> counterpart.names().stream())
                                .filter(name -> headings.stream().anyMatch(line -> line.contains('"' + name + '"')))
                                .sorted())
                .distinct()
                .toList();
    }

    Map<String, Map<String, String>> read() throws IOException, InterruptedException {
        Map<String, Map<String, String>> gpus =
                parseCsv(properties, run("--query-gpu=" + String.join(",", properties), "--format=csv,noheader"));
        try {
            parseXml(run("-q", "-x"))
                    .forEach((uuid, values) ->
                            gpus.getOrDefault(uuid, new HashMap<>()).putAll(values));
        } catch (IOException failure) {
            xmlTrouble = Optional.ofNullable(failure.getMessage());
        }
        return gpus;
    }

    /** Why the few fields that only its XML shows went uncompared in some round. */
    Optional<String> xmlTrouble() {
        return xmlTrouble;
    }

    /** The first property is the UUID. Warnings, such as that of a damaged infoROM, come between the rows. */
    static Map<String, Map<String, String>> parseCsv(List<String> properties, String csv) throws IOException {
        Map<String, Map<String, String>> gpus = new LinkedHashMap<>();
        for (String line : csv.lines().filter(row -> row.startsWith("GPU-")).toList()) {
            String[] cells = line.split(", ", -1);
            if (cells.length != properties.size()) {
                throw new IOException("nvidia-smi gave " + cells.length + " values for " + properties.size()
                        + " properties: " + PlainText.quote(line));
            }
            Map<String, String> values = new HashMap<>();
            for (int i = 0; i < cells.length; i++) {
                values.put(properties.get(i), cells[i].strip());
            }
            gpus.put(cells[0], values);
        }
        if (gpus.isEmpty()) {
            throw new IOException("nvidia-smi lists no GPU: " + PlainText.quote(csv.strip()));
        }
        return gpus;
    }

    /** Each GPU gets the paths under its own element, and those that stand before the GPUs. */
    static Map<String, Map<String, String>> parseXml(String xml) throws IOException {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        Map<String, Map<String, String>> gpus = new HashMap<>();
        Map<String, String> common = new HashMap<>();
        Map<String, String> values = common;
        List<String> path = new ArrayList<>();
        StringBuilder text = new StringBuilder();
        try {
            String document = xml.substring(Math.max(0, xml.indexOf("<nvidia_smi_log")));
            XMLStreamReader in = factory.createXMLStreamReader(new StringReader(document));
            do {
                int event = in.next();
                if (event == XMLStreamConstants.START_ELEMENT) {
                    path.add(in.getLocalName());
                    text.setLength(0);
                    if (path.size() == 2 && path.get(1).equals("gpu")) {
                        values = new HashMap<>(common);
                    }
                } else if (event == XMLStreamConstants.CHARACTERS) {
                    text.append(in.getText());
                } else if (event == XMLStreamConstants.END_ELEMENT) {
                    boolean inGpu = path.size() > 1 && path.get(1).equals("gpu");
                    if (inGpu && path.size() == 2) {
                        gpus.put(values.getOrDefault("/uuid", ""), values);
                    } else {
                        String name = "/" + String.join("/", path.subList(inGpu ? 2 : 1, path.size()));
                        (inGpu ? values : common).put(name, text.toString().strip());
                    }
                    path.remove(path.size() - 1);
                }
            } while (!path.isEmpty());
        } catch (XMLStreamException | RuntimeException malformed) {
            throw new IOException("`nvidia-smi -q -x` gave no whole XML document", malformed);
        }
        return gpus;
    }

    /** Its status is also above 0 for a warning about one GPU, so the parsers judge what it printed. */
    private String run(String... flags) throws IOException, InterruptedException {
        List<String> words = new ArrayList<>(List.of(program));
        words.addAll(List.of(flags));
        Programs.Result result = programs.run(new ProcessBuilder(words), PATIENCE);
        if (result.exit().isEmpty()) {
            throw new IOException("nvidia-smi " + result.ending());
        }
        return result.output();
    }
}
