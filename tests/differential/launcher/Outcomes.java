import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Outcomes by test id, as the launchers report them. A class's own failure has the id {@code pkg.Class#}. */
final class Outcomes {
    static final String PASSED = "passed";

    private Outcomes() {}

    static List<Class<?>> load(List<String> names, ClassLoader loader) throws ClassNotFoundException {
        List<Class<?>> classes = new ArrayList<>();
        for (String name : names) classes.add(Class.forName(name, false, loader));
        return classes;
    }

    static String id(String className, String method) {
        return className.concat("#").concat(method == null ? "" : method);
    }

    static String of(Throwable failure) {
        return failure instanceof AssertionError ? failure.getMessage() : failure.getClass().getName();
    }

    static void print(Map<String, String> outcomes) {
        StringBuilder lines = new StringBuilder();
        for (Map.Entry<String, String> test : outcomes.entrySet()) {
            lines.append(test.getKey()).append('\t').append(test.getValue()).append('\n');
        }
        System.out.print(lines);
    }

    static Map<String, String> parse(String printed) {
        Map<String, String> outcomes = new TreeMap<>();
        printed.lines().map(line -> line.split("\t", 2)).forEach(fields -> outcomes.put(fields[0], fields[1]));
        return outcomes;
    }
}
