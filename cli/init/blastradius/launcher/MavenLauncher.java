package blastradius.launcher;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.eventspy.EventSpy;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.plugin.MojoExecutionException;

/**
 * What {@code br init} copies into a project. It hands Maven's events to the extension of the {@code br} on the PATH,
 * and does nothing without one. It holds nothing else, so that it suits any version of {@code br}.
 */
@Named("blastradius-launcher")
@Singleton
public final class MavenLauncher extends AbstractEventSpy implements MojoExecutionListener {
    private static final String GLUE = "blastradius-glue.jar";

    private final Object installed = load();

    private static Object load() {
        try {
            File libraries = findLibraries();
            if (libraries == null) return null;
            URL[] glue = {new File(libraries, GLUE).toURI().toURL()};
            return new URLClassLoader(glue, MavenLauncher.class.getClassLoader())
                    .loadClass("blastradius.maven.PlainMavenBuild").getConstructor(File.class).newInstance(libraries);
        } catch (Exception | LinkageError failure) {
            System.err.println("br: all tests run, untracked: " + failure);
            return null;
        }
    }

    /** Other programs are called br too, so ours is known by the jar beside it. */
    private static File findLibraries() throws IOException {
        for (String folder : System.getenv().getOrDefault("PATH", "").split(File.pathSeparator)) {
            File br = new File(folder, "br");
            if (!br.isAbsolute() || !br.canExecute()) continue;
            File libraries = new File(br.getCanonicalFile().getParentFile().getParentFile(), "lib");
            if (new File(libraries, GLUE).isFile()) return libraries;
        }
        return null;
    }

    @Override
    public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
        if (installed != null) ((MojoExecutionListener) installed).beforeMojoExecution(event);
    }

    @Override
    public void afterMojoExecutionSuccess(MojoExecutionEvent event) throws MojoExecutionException {
        if (installed != null) ((MojoExecutionListener) installed).afterMojoExecutionSuccess(event);
    }

    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {
        if (installed != null) ((MojoExecutionListener) installed).afterExecutionFailure(event);
    }

    @Override
    public void onEvent(Object event) throws Exception {
        if (installed != null) ((EventSpy) installed).onEvent(event);
    }

    @Override
    public void close() throws Exception {
        if (installed != null) ((EventSpy) installed).close();
    }
}
