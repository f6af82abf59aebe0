package blastradius.maven;

import blastradius.glue.PlainBuild;
import blastradius.glue.RunFolder;
import java.io.File;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.MavenExecutionResult;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;

/**
 * The extension under a plain {@code mvn}, which starts {@code br} at the first test mojo. The launchers that projects
 * have committed know this class's name and constructor, so neither may change.
 */
public final class PlainMavenBuild extends AbstractEventSpy implements MojoExecutionListener {
    private final MavenExtension extension = new MavenExtension();
    private final File libraries;
    /** False under {@code br mvn}, which loads the extension itself. */
    private volatile boolean isPlain;
    private PlainBuild build;

    public PlainMavenBuild(File libraries) {
        this.libraries = libraries;
    }

    @Override
    public void beforeMojoExecution(MojoExecutionEvent event) {
        if (!isPlain) return;
        if (event.getExecution().getArtifactId().matches("maven-(surefire|failsafe)-plugin")) {
            open(new File(event.getSession().getExecutionRootDirectory()));
        }
        extension.beforeMojoExecution(event);
    }

    @Override
    public void afterMojoExecutionSuccess(MojoExecutionEvent event) {
        if (isPlain) extension.afterMojoExecutionSuccess(event);
    }

    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {
        if (isPlain) extension.afterExecutionFailure(event);
    }

    @Override
    public void onEvent(Object event) {
        if (event instanceof ExecutionEvent && ((ExecutionEvent) event).getType() == ExecutionEvent.Type.SessionStarted) {
            close();
            isPlain = RunFolder.current() == null;
        }
        if (isPlain) extension.onEvent(event);
        if (event instanceof MavenExecutionResult) close();
    }

    private synchronized void open(File project) {
        if (build == null) build = PlainBuild.open(libraries, project, System.err::println);
    }

    @Override
    public synchronized void close() {
        if (build != null) build.close();
        build = null;
    }
}
