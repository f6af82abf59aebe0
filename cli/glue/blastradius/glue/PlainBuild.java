package blastradius.glue;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The {@code br} that a build starts for itself after {@code br init}. It wraps a stand-in, which names the run folder
 * and lasts until its input closes, so all else happens as under {@code br BUILD...}.
 */
public final class PlainBuild implements AutoCloseable {
    private static final String FOLDER_LINE = RunFolder.VARIABLE + "=";
    private static final long PATIENCE_SECONDS = 300;

    static volatile File folder;
    /** Gradle's included builds may each ask for one. They share the first. */
    private static PlainBuild shared;
    private static int users;

    private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();
    private final Consumer<String> log;
    private Process process;

    private PlainBuild(Consumer<String> log) {
        this.log = log;
    }

    /** {@code libraries} is the installed {@code lib} folder. Never throws: without a run folder, all tests run. */
    public static synchronized PlainBuild open(File libraries, File project, Consumer<String> log) {
        if (users++ == 0) {
            shared = new PlainBuild(log);
            if (RunFolder.current() == null) shared.start(libraries, project);
        }
        return shared;
    }

    /** Waits for the last folds, and logs the summary. */
    @Override
    public void close() {
        synchronized (PlainBuild.class) {
            if (--users > 0 || process == null) return;
            folder = null;
            try {
                process.getOutputStream().close();
            } catch (IOException alreadyGone) {
                // What it had to say is still in the queue.
            }
            logUntilFolderLine();
        }
    }

    private void start(File libraries, File project) {
        ProcessBuilder br = new ProcessBuilder(new File(libraries.getParentFile(), "bin/br").getPath(),
                new File(libraries, "blastradius-stand-in").getPath());
        br.environment(); // a daemon has this build's variables only in Java's copy, which this makes it pass on
        try {
            process = br.directory(project).redirectErrorStream(true).start();
        } catch (IOException failure) {
            log.accept(TaskProcess.untrackedNotice("this build", failure));
            return;
        }
        Thread reader = new Thread(this::readLines, "blastradius");
        reader.setDaemon(true);
        reader.start();
        String path = logUntilFolderLine();
        if (path == null) {
            log.accept("br: all tests run, untracked");
            process = null;
        } else if (!path.isEmpty()) { // it is empty when br is off
            folder = new File(path);
            RunFolder.markReached(log);
        }
    }

    private void readLines() {
        try (BufferedReader output = new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8))) {
            for (String line = output.readLine(); line != null; line = output.readLine()) lines.add(Optional.of(line));
        } catch (IOException closed) {
            // The same as its end.
        }
        lines.add(Optional.empty());
    }

    /** Null if {@code br} ends or falls silent first. */
    private String logUntilFolderLine() {
        try {
            Optional<String> line;
            while ((line = lines.poll(PATIENCE_SECONDS, TimeUnit.SECONDS)) != null && line.isPresent()) {
                if (line.get().startsWith(FOLDER_LINE)) return line.get().substring(FOLDER_LINE.length());
                log.accept(line.get());
            }
            if (line == null) process.destroy();
        } catch (InterruptedException cancelled) {
            process.destroy();
            Thread.currentThread().interrupt();
        }
        return null;
    }
}
