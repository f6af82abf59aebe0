package blastradius.maven;

import blastradius.glue.Message;
import blastradius.glue.TaskProcess;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.project.MavenProject;

/** One run of {@code surefire:test} or {@code failsafe:integration-test}: asks {@code br}, and does as it answers. */
final class TestExecution {
    private final String name;
    private final MojoExecutionEvent event;
    private final Reflected mojo;
    private final boolean failsafe;
    private final Consumer<String> log;
    private TaskProcess process;
    private String earlierSummary = "";
    private boolean hidesFailures = true;

    TestExecution(MojoExecutionEvent event, boolean failsafe, Consumer<String> log) {
        this.event = event;
        this.mojo = new Reflected(event.getMojo());
        this.failsafe = failsafe;
        this.log = log;
        this.name = moduleName() + (failsafe ? ":failsafe:" : ":surefire:") + event.getExecution().getExecutionId();
    }

    /** The notes that a plugin keeps for one project during one build. */
    @SuppressWarnings("unchecked")
    static Map<Object, Object> contextOf(Reflected mojo) throws ReflectiveOperationException {
        return (Map<Object, Object>) mojo.call("getPluginContext");
    }

    void start(File runFolder) throws ReflectiveOperationException, IOException {
        if (!hasTestsToRun()) return;
        mojo.call("setupStuff"); // finds the toolchain; the mojo does it again, to the same effect
        ClassScan scan = new ClassScan(mojo);
        if (scan.candidates.isEmpty() && mojo.text("suiteXmlFiles") == null) return;
        Message request = TestRequest.describe(name, event, scan);
        if (isRepeat(request)) {
            log.accept("br: " + name + " has already run with this configuration");
            mojo.set("skip", true);
            return;
        }
        process = new TaskProcess(runFolder, log);
        apply(process.ask(request), scan);
        if (failsafe) earlierSummary = FailsafeSummary.before(mojo, event.getSession().getStartTime());
        hidesFailures = failsafe || mojo.isTrue("testFailureIgnore");
    }

    void finish(boolean succeeded) {
        if (process == null) return;
        process.finish(verdict(succeeded), false);
    }

    /**
     * Under {@code --retry}, runs the mojo here, where its failure can be held back until the reruns are over. Maven's
     * own call then finds the mojo skipped. Gives the failure that stands, or null.
     */
    Exception runAndRetry() {
        if (process == null || !process.retries()) return null;
        Exception failure = null;
        try {
            event.getMojo().execute();
        } catch (MojoExecutionException | MojoFailureException thrown) {
            failure = thrown;
        }
        TaskProcess finishing = process;
        process = null;
        try {
            skipQuietly();
            boolean forkFailed = failsafe ? FailsafeSummary.blamesFork(mojo) : blamesFork(failure);
            int healed = finishing.finish(verdict(failure == null), forkFailed);
            if (healed == 0) return failure;
            if (failsafe) FailsafeSummary.heal(mojo, earlierSummary, healed);
            log.accept("br: " + name + " goes on, since every failure passed on a rerun");
            return null;
        } catch (ReflectiveOperationException | IOException unreadable) {
            log.accept("br: " + name + " keeps its verdict: " + unreadable);
            return failure;
        }
    }

    /** It would say that the tests are skipped. */
    private void skipQuietly() throws ReflectiveOperationException {
        mojo.set("skip", true);
        mojo.silence("log");
        Object console = mojo.get("consoleLogger");
        if (console == null) return;
        new Reflected(console).silence("logger");
        new Reflected(console).silence("plexusLogger");
    }

    private static boolean blamesFork(Throwable failure) {
        return failure != null && (String.valueOf(failure).contains("SurefireBooterForkException")
                || String.valueOf(failure).contains("There was a timeout") || blamesFork(failure.getCause()));
    }

    private String verdict(boolean succeeded) {
        return hidesFailures ? TaskProcess.UNKNOWN : succeeded ? TaskProcess.PASSED : TaskProcess.FAILED;
    }

    private String moduleName() {
        MavenProject project = event.getProject();
        long namesakes = event.getSession().getAllProjects().stream()
                .filter(other -> other.getArtifactId().equals(project.getArtifactId())).count();
        return namesakes > 1 ? project.getGroupId() + ":" + project.getArtifactId() : project.getArtifactId();
    }

    private boolean hasTestsToRun() throws ReflectiveOperationException {
        if ((Boolean) mojo.call("isSkipExecution")) return false;
        return ((File) mojo.get("testClassesDirectory")).exists() || mojo.text("dependenciesToScan") != null;
    }

    /** Surefire runs a configuration once in a build, as under {@code mvn test verify}. Our edits would defeat that. */
    private boolean isRepeat(Message request) throws ReflectiveOperationException {
        String configuration = "blastradius.ran " + mojo.call("getConfigChecksum") + " " + request.value("java");
        return contextOf(mojo).put(configuration, name) != null;
    }

    private void apply(Message answer, ClassScan scan) throws ReflectiveOperationException, IOException {
        if (answer.isYes("skipping") || answer.isYes("nothing")) allowEmptyRun();
        if (answer.isYes("nothing")) {
            mojo.set("skip", true);
            return;
        }
        String line = mojo.text("argLine"), agent = answer.value("agent");
        if (agent != null && agent.contains("'") && !TestRequest.isAtLeast(event.getExecution(), "3.0.0")) {
            throw new IOException("this Surefire cannot pass the apostrophe in the agent's path through the shell");
        }
        List<String> excludes = answer.values("exclude");
        if (!excludes.isEmpty() && !scan.exclude(excludes)) {
            log.accept("br: " + name + " cannot leave out whole classes, so their tests are skipped one by one");
        }
        // A test that was never started could not be told from one that is disabled.
        if (process.retries()) mojo.setIfPresent("skipAfterFailureCount", 0);
        if (agent != null) mojo.set("argLine", ArgLine.prepend(agent, line));
    }

    private void allowEmptyRun() throws ReflectiveOperationException, IOException {
        mojo.set("failIfNoTests", false);
        mojo.setIfPresent("failIfNoSpecifiedTests", false);
        if (failsafe) FailsafeSummary.beforeSkippingTests(mojo, contextOf(mojo), event.getSession().getStartTime());
    }
}
