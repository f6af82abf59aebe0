package blastradius.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Date;
import java.util.Map;

/**
 * Failsafe's {@code verify} goal judges from a summary file, which an empty run may not write. So the goal must neither
 * read an earlier build's file nor miss this one's. Notes pass between the goals through the plugin's context.
 */
final class FailsafeSummary {
    private static final String SKIPPING = "blastradius.skipping";

    private FailsafeSummary() {}

    static void beforeSkippingTests(Reflected tests, Map<Object, Object> context, Date buildStart)
            throws ReflectiveOperationException, IOException {
        File summary = (File) tests.get("summaryFile");
        if (summary.isFile() && summary.lastModified() < buildStart.getTime()) Files.delete(summary.toPath());
        context.put(SKIPPING, true);
        context.put(SKIPPING + summary, true);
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
