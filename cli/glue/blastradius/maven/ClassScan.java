package blastradius.maven;

import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;

/** The classes that a test mojo would offer to the framework, and the exclusion of some of them. */
final class ClassScan {
    /** Surefire applies this only while there is no other exclude. */
    private static final String DEFAULT_EXCLUDE = "**/*$*";
    /** Where the scan caches its patterns, which would hide a later change to them. */
    private static final String SCAN_PATTERNS = "includedExcludedTests";

    private final Reflected mojo;
    final Set<String> candidates;

    ClassScan(Reflected mojo) throws ReflectiveOperationException {
        this.mojo = mojo;
        this.candidates = scan();
    }

    /** Whether the command line picks tests, and does not merely leave some out. */
    boolean isNarrowed() throws ReflectiveOperationException {
        String test = mojo.text("test");
        return mojo.isTrue("runLastFailed")
                || test != null && Arrays.stream(test.split(",")).anyMatch(pattern -> pattern.trim().matches("[^!].*"));
    }

    /** A TestNG suite file bypasses the scan. */
    boolean decidesWhatRuns() throws ReflectiveOperationException {
        return !isNarrowed() && mojo.text("suiteXmlFiles") == null;
    }

    /** The patterns in the file that a parameter such as {@code excludesFile} names. */
    List<String> patternsIn(String parameter) throws ReflectiveOperationException, IOException {
        List<String> patterns = new ArrayList<>();
        File file = (File) mojo.get(parameter);
        if (file == null || !file.isFile()) return patterns;
        for (String line : new String(Files.readAllBytes(file.toPath()), Charset.defaultCharset()).split("\\R")) {
            if (!line.trim().isEmpty() && !line.trim().startsWith("#")) patterns.add(line.trim());
        }
        return patterns;
    }

    /** Leaves out exactly these classes, or changes nothing and returns false. */
    boolean exclude(Collection<String> classes) throws ReflectiveOperationException, IOException {
        Set<String> expected = new LinkedHashSet<>(candidates);
        classes.forEach(expected::remove);
        String test = mojo.text("test"), pattern = exactPattern(classes);
        // The parameter `test` overrides all excludes.
        String field = test == null ? "excludes" : SCAN_PATTERNS;
        Object original = mojo.get(field), narrower = test == null ? excludesWith(pattern) : scanPatterns(test, pattern);
        boolean exact = false;
        mojo.set(field, narrower);
        try {
            exact = scan().equals(expected);
        } finally {
            mojo.set(field, exact ? narrower : original);
        }
        return exact;
    }

    private List<String> excludesWith(String pattern) throws ReflectiveOperationException, IOException {
        List<String> patterns = new ArrayList<>(mojo.texts("excludes"));
        if (patterns.isEmpty() && patternsIn("excludesFile").isEmpty()) patterns.add(DEFAULT_EXCLUDE);
        patterns.add(pattern);
        return patterns;
    }

    private Object scanPatterns(String included, String excluded) throws ReflectiveOperationException {
        return mojo.call("getSpecificTests").getClass().getConstructor(Collection.class, Collection.class)
                .newInstance(Collections.singleton(included), Collections.singleton(excluded));
    }

    private Set<String> scan() throws ReflectiveOperationException {
        try {
            String scanner = mojo.hasMethod("scanForTestClasses") ? "scanForTestClasses" : "scanDirectories";
            Reflected result = new Reflected(mojo.call(scanner));
            Set<String> classes = new LinkedHashSet<>();
            for (String name : result.texts(result.get("classes") != null ? "classes" : "files")) {
                classes.add(name.replace('.', '/'));
            }
            if (classes.isEmpty() != (Boolean) result.call("isEmpty")) throw new NoSuchFieldException("classes");
            return classes;
        } finally {
            mojo.setIfPresent(SCAN_PATTERNS, null);
        }
    }

    /** A plain pattern would match in every package. Grouped by package, since Surefire compiles it for each class. */
    private static String exactPattern(Collection<String> classes) {
        Map<String, StringJoiner> packages = new TreeMap<>();
        for (String name : classes) {
            int simpleName = name.lastIndexOf('/') + 1;
            packages.computeIfAbsent(name.substring(0, simpleName), key -> new StringJoiner("|", "(?:", ")"))
                    .add(escape(name.substring(simpleName)));
        }
        StringJoiner pattern = new StringJoiner("|", "%regex[(?:", ")\\.class]");
        packages.forEach((folder, names) -> pattern.add(escape(folder) + names));
        return pattern.toString();
    }

    /** By code point, because Surefire acts on a comma, {@code #} or {@code !} even after a backslash. */
    private static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        text.codePoints().forEach(point -> {
            if (point == '/' || point < 128 && Character.isLetterOrDigit(point)) escaped.appendCodePoint(point);
            else escaped.append("\\x{").append(Integer.toHexString(point)).append('}');
        });
        return escaped.toString();
    }
}
