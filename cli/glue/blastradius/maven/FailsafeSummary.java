package blastradius.maven;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Date;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Failsafe's {@code verify} goal judges from a summary file, which an empty run may not write. So the goal must neither
 * read an earlier build's file nor miss this one's. Notes pass between the goals through the plugin's context.
 */
final class FailsafeSummary {
    private static final String SKIPPING = "blastradius.skipping";
    private static final Pattern FORK_TROUBLE = Pattern.compile("timeout=\"true\"|<failureMessage[^>/]*>\\s*[^<\\s]");

    private FailsafeSummary() {}

    static void beforeSkippingTests(Reflected tests, Map<Object, Object> context, Date buildStart)
            throws ReflectiveOperationException, IOException {
        File summary = (File) tests.get("summaryFile");
        if (summary.isFile() && summary.lastModified() < buildStart.getTime()) Files.delete(summary.toPath());
        context.put(SKIPPING, true);
        context.put(SKIPPING + summary, true);
    }

    /** Whether the summary holds more than failed tests. */
    static boolean blamesFork(Reflected tests) throws ReflectiveOperationException, IOException {
        File summary = (File) tests.get("summaryFile");
        return !summary.isFile() || FORK_TROUBLE.matcher(read(summary)).find();
    }

    /** Failsafe adds to the summary of earlier executions, so only what this one added is taken out. */
    static void heal(Reflected tests, String before, int flakes) throws ReflectiveOperationException, IOException {
        File summary = (File) tests.get("summaryFile");
        String now = read(summary);
        if (count(before, "errors") + count(before, "failures") > 0 || FORK_TROUBLE.matcher(before).find()) {
            now = before;
        } else {
            now = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<failsafe-summary timeout=\"false\">\n"
                    + element("completed", Math.max(1, count(now, "completed"))) + element("errors", 0) + element("failures", 0)
                    + element("skipped", count(now, "skipped")) + element("flakes", count(now, "flakes") + flakes)
                    + "    <failureMessage/>\n</failsafe-summary>\n";
        }
        Files.write(summary.toPath(), now.getBytes(UTF_8));
    }

    /** Empty if there is none, or only an earlier build's. */
    static String before(Reflected tests, Date buildStart) throws ReflectiveOperationException, IOException {
        File summary = (File) tests.get("summaryFile");
        return summary.isFile() && summary.lastModified() >= buildStart.getTime() ? read(summary) : "";
    }

    private static String read(File summary) throws IOException {
        return new String(Files.readAllBytes(summary.toPath()), UTF_8);
    }

    private static int count(String summary, String element) {
        Matcher found = Pattern.compile("<" + element + ">(\\d+)<").matcher(summary);
        return found.find() ? Integer.parseInt(found.group(1)) : 0;
    }

    private static String element(String name, int count) {
        return "    <" + name + ">" + count + "</" + name + ">\n";
    }

    static void beforeVerify(Reflected verify, Map<Object, Object> context) throws ReflectiveOperationException {
        if (!context.containsKey(SKIPPING)) return;
        verify.set("failIfNoTests", false);
        File[] others = (File[]) verify.get("summaryFiles");
        if (others != null) {
            others = Arrays.stream(others).filter(file -> !wasSkipped(file, context)).toArray(File[]::new);
            verify.set("summaryFiles", others);
        }
        boolean noOthers = others == null || others.length == 0;
        if (noOthers && wasSkipped((File) verify.get("summaryFile"), context)) verify.set("skip", true);
    }

    private static boolean wasSkipped(File summary, Map<Object, Object> context) {
        return context.containsKey(SKIPPING + summary) && !summary.exists();
    }
}
