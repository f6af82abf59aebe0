package blastradius.runner;

import blastradius.glue.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The build's settings and filters, under the names that Surefire and Gradle give them. */
final class Task {
    final Message setUp;
    private final List<Pattern> includes, excludes;

    Task(Message setUp) {
        this.setUp = setUp;
        includes = patterns("includeTests");
        excludes = patterns("excludeTests");
    }

    List<String> settings(String... names) {
        return named("setting", names);
    }

    List<String> filters(String... names) {
        return named("filter", names);
    }

    /** The items of comma-separated lists, which Gradle puts in brackets. */
    static List<String> items(List<String> lists) {
        List<String> items = new ArrayList<>();
        for (String list : lists) {
            for (String item : list.split("[,\\[\\]]")) {
                if (!item.trim().isEmpty()) items.add(item.trim());
            }
        }
        return items;
    }

    /** Where Gradle's versions differ on nested classes, this lets the test run. */
    boolean allows(Node test) {
        boolean included = includes.isEmpty();
        for (String name : test.names) included |= matches(includes, name.replace('#', '.'));
        return included && !matches(excludes, test.className) && !matches(excludes, test.className + "." + test.method);
    }

    private List<String> named(String key, String... names) {
        List<String> values = new ArrayList<>();
        for (String pair : setUp.values(key)) {
            for (String name : names) {
                if (pair.startsWith(name + "=")) values.add(pair.substring(name.length() + 1));
            }
        }
        return values;
    }

    private List<Pattern> patterns(String filter) {
        List<Pattern> patterns = new ArrayList<>();
        for (String glob : filters(filter)) {
            String anyPackage = !glob.isEmpty() && Character.isUpperCase(glob.charAt(0)) ? "(.*\\.)?" : "";
            patterns.add(Pattern.compile(anyPackage + Pattern.quote(glob).replace("*", "\\E.*\\Q")));
        }
        return patterns;
    }

    private static boolean matches(List<Pattern> patterns, String name) {
        for (Pattern pattern : patterns) {
            if (pattern.matcher(name).matches()) return true;
        }
        return false;
    }
}
