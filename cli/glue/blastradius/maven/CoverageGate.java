package blastradius.maven;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.ConfigurationContainer;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Finds JaCoCo's {@code check} goal among what this build will run. A partial run would fail it. */
final class CoverageGate {
    private static final String JACOCO = "org.jacoco:jacoco-maven-plugin";
    private static final Pattern CHECK_GOAL = Pattern.compile("(jacoco|" + JACOCO + ")(:[^:]+)?:check(@.*)?");
    private static final List<String> PHASES = Arrays.asList("test", "prepare-package", "package",
            "pre-integration-test", "integration-test", "post-integration-test", "verify", "install", "deploy", "all");

    private final MavenSession session;
    private final List<String> goals;

    CoverageGate(MavenSession session) {
        this.session = session;
        String defaultGoal = session.getTopLevelProject().getDefaultGoal();
        boolean byDefault = session.getGoals().isEmpty() && defaultGoal != null;
        this.goals = byDefault ? Arrays.asList(defaultGoal.trim().split("\\s+")) : session.getGoals();
    }

    /** Another module's gate counts if it names its own data file, which may merge this module's coverage. */
    boolean judges(MavenProject tested) {
        for (MavenProject project : session.getProjects()) {
            for (ConfigurationContainer check : plannedChecks(project)) {
                if (Boolean.parseBoolean(parameter(project, check, "skip"))) continue;
                if (project.equals(tested) || parameter(project, check, "dataFile") != null) return true;
            }
        }
        return false;
    }

    private List<ConfigurationContainer> plannedChecks(MavenProject project) {
        List<ConfigurationContainer> checks = new ArrayList<>();
        Plugin plugin = project.getPlugin(JACOCO);
        if (plugin == null) plugin = new Plugin();
        if (goals.stream().anyMatch(goal -> CHECK_GOAL.matcher(goal).matches())) checks.add(plugin);
        for (PluginExecution execution : plugin.getExecutions()) {
            String phase = execution.getPhase() == null ? "verify" : execution.getPhase();
            if (execution.getGoals().contains("check") && isReached(phase)) checks.add(execution);
        }
        return checks;
    }

    private boolean isReached(String phase) {
        int place = placeOf(phase);
        return goals.contains(phase) || place >= 0 && goals.stream().anyMatch(goal -> placeOf(goal) >= place);
    }

    /** Maven 4 writes a phase as, for example, {@code after:verify[100]}. */
    private static int placeOf(String phase) {
        return PHASES.indexOf(phase.replaceAll("^(before|after):|\\[.*]$", ""));
    }

    private String parameter(MavenProject project, ConfigurationContainer check, String name) {
        Xpp3Dom configuration = (Xpp3Dom) check.getConfiguration();
        Xpp3Dom element = configuration == null ? null : configuration.getChild(name);
        if (element != null && element.getValue() != null) return element.getValue();
        String property = "jacoco." + name;
        String value = project.getProperties().getProperty(property);
        value = session.getSystemProperties().getProperty(property, value);
        return session.getUserProperties().getProperty(property, value);
    }
}
