package blastradius.glue;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.function.Consumer;

/** The folder that {@code br} keeps for one build. Never cache it: a daemon serves many builds. */
public final class RunFolder {
    public static final String VARIABLE = "BR_RUN";

    private RunFolder() {}

    /** Null unless this build was started by {@code br}, or has started one itself. */
    public static File current() {
        // Gradle watches System.getenv, and would drop its configuration cache for each new folder.
        String path = new ProcessBuilder().environment().get(VARIABLE);
        return path == null || path.isEmpty() ? PlainBuild.folder : new File(path);
    }

    /** Tells {@code br} that the glue was loaded. */
    public static void markReached(Consumer<String> log) {
        File folder = current();
        if (folder == null) return;
        try {
            new FileOutputStream(new File(folder, "reached")).close();
        } catch (IOException failure) {
            log.accept("br: cannot write " + failure.getMessage());
        }
    }
}
