package blastradius.maven;

import blastradius.glue.RunFolder;
import blastradius.glue.TaskProcess;
import java.io.File;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The core extension. It is a listener, to get each test mojo configured but not yet run, and a spy, because a listener
 * does not hear of failed tests. Under {@code -T} it is called from many threads, and under mvnd for many builds.
 */
@Named("blastradius")
@Singleton
public final class MavenExtension extends AbstractEventSpy implements MojoExecutionListener {
    private static final Logger LOG = LoggerFactory.getLogger(MavenExtension.class);
    private static final String SUREFIRE_TEST = "org.apache.maven.plugins:maven-surefire-plugin:test";
    private static final String FAILSAFE_TEST = "org.apache.maven.plugins:maven-failsafe-plugin:integration-test";
    private static final String FAILSAFE_VERIFY = "org.apache.maven.plugins:maven-failsafe-plugin:verify";

    private final Map<String, TestExecution> running = new ConcurrentHashMap<>();

    @Override
    public void beforeMojoExecution(MojoExecutionEvent event) {
        File runFolder = RunFolder.current();
        if (runFolder == null) return;
        String goal = goalOf(event.getExecution());
        try {
            if (goal.equals(SUREFIRE_TEST) || goal.equals(FAILSAFE_TEST)) {
                TestExecution tests = new TestExecution(event, goal.equals(FAILSAFE_TEST), LOG::info);
                running.put(keyOf(event.getProject(), event.getExecution()), tests);
                tests.start(runFolder);
            } else if (goal.equals(FAILSAFE_VERIFY)) {
                Reflected verify = new Reflected(event.getMojo());
                FailsafeSummary.beforeVerify(verify, TestExecution.contextOf(verify));
            }
        } catch (Exception | LinkageError failure) { // one that escaped would fail the build
            LOG.warn(TaskProcess.untrackedNotice(event.getProject().getArtifactId(), failure));
            return;
        }
        TestExecution tests = running.get(keyOf(event.getProject(), event.getExecution()));
        Exception failure = tests == null ? null : tests.runAndRetry();
        if (failure != null) MavenExtension.<RuntimeException>rethrow(failure);
    }

    /** A listener may not declare a MojoFailureException, but Maven expects one from the call around it. */
    @SuppressWarnings("unchecked")
    private static <T extends Exception> void rethrow(Exception failure) throws T {
        throw (T) failure;
    }

    @Override
    public void afterMojoExecutionSuccess(MojoExecutionEvent event) {}

    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {}

    @Override
    public void onEvent(Object anyEvent) {
        if (!(anyEvent instanceof ExecutionEvent)) return;
        ExecutionEvent event = (ExecutionEvent) anyEvent;
        ExecutionEvent.Type type = event.getType();
        if (type == ExecutionEvent.Type.ProjectDiscoveryStarted) {
            RunFolder.markReached(LOG::warn);
        } else if (type == ExecutionEvent.Type.MojoSucceeded || type == ExecutionEvent.Type.MojoFailed) {
            TestExecution tests = running.remove(keyOf(event.getProject(), event.getMojoExecution()));
            if (tests != null) tests.finish(type == ExecutionEvent.Type.MojoSucceeded);
        }
    }

    private static String goalOf(MojoExecution execution) {
        return execution.getGroupId() + ":" + execution.getArtifactId() + ":" + execution.getGoal();
    }

    private static String keyOf(MavenProject project, MojoExecution execution) {
        return project.getId() + " " + goalOf(execution) + "@" + execution.getExecutionId();
    }
}
