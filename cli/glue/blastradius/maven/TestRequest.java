package blastradius.maven;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import blastradius.glue.Message;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.artifact.versioning.ComparableVersion;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.model.Resource;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.Toolchain;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Describes a configured Surefire or Failsafe mojo to {@code br}. */
final class TestRequest {
    private static final String[] SETTINGS = {"forkCount", "reuseForks", "forkMode", "parallel", "parallelOptimized",
        "threadCount", "threadCountSuites", "threadCountClasses", "threadCountMethods", "perCoreThreadCount",
        "useUnlimitedThreads", "runOrder", "runOrderRandomSeed", "enableAssertions", "useModulePath",
        "useSystemClassLoader", "useManifestOnlyJar", "childDelegation", "objectFactory", "junitArtifactName",
        "testNGArtifactName", "forkedProcessTimeoutInSeconds", "parallelTestsTimeoutInSeconds",
        "parallelTestsTimeoutForcedInSeconds"};
    private static final String[] FILTERS = {"test", "groups", "excludedGroups", "includeJUnit5Engines",
        "excludeJUnit5Engines"};

    private final Message request = new Message();
    private final MavenSession session;
    private final MavenProject project;
    private final MojoExecution execution;
    private final Reflected mojo;

    private TestRequest(MojoExecutionEvent event) {
        session = event.getSession();
        project = event.getProject();
        execution = event.getExecution();
        mojo = new Reflected(event.getMojo());
    }

    static Message describe(String name, MojoExecutionEvent event, ClassScan scan)
            throws ReflectiveOperationException, IOException {
        TestRequest builder = new TestRequest(event);
        builder.request.add("tool", "maven").add("name", name);
        builder.addJvm();
        builder.addClassPath();
        builder.addSources();
        builder.addSettings();
        builder.addProperties();
        builder.addEnvironment();
        builder.addFilters(scan);
        builder.addCandidates(scan);
        return builder.request;
    }

    static boolean isAtLeast(MojoExecution execution, String version) {
        return new ComparableVersion(execution.getVersion()).compareTo(new ComparableVersion(version)) >= 0;
    }

    private void addJvm() throws ReflectiveOperationException {
        File directory = (File) mojo.get("workingDirectory");
        request.add("directory", (directory == null ? (File) mojo.get("basedir") : directory).getAbsolutePath());

        request.add("reports", ((File) mojo.get("reportsDirectory")).getAbsolutePath());
        request.addPair("tool-property", "basedir", ((File) mojo.get("basedir")).getAbsolutePath());
        request.addPair("tool-property", "localRepository", session.getRequest().getLocalRepositoryPath());

        Toolchain toolchain = (Toolchain) mojo.get("toolchain");
        String java = mojo.text("jvm");
        if (java == null && toolchain != null) java = toolchain.findTool("java");
        if (java == null) java = System.getProperty("java.home") + "/bin/java";
        request.add("java", new File(java).getAbsolutePath());

        String line = mojo.text("argLine"), debugLine = mojo.text("debugForkedProcess");
        if (line != null) {
            request.addEach("jvm-option", ArgLine.split(ArgLine.interpolate(line, project.getProperties())));
        }
        if (debugLine != null) request.addEach("jvm-option", ArgLine.split(debugLine));

        // The mojo turns forkMode into forkCount only once it runs, and a toolchain overrides "never".
        boolean neverForks = toolchain == null && String.valueOf(mojo.text("forkMode")).matches("(?i)never|none");
        if (neverForks) request.add("untracked", "forkMode=never runs the tests inside Maven");
        else if (!(Boolean) mojo.call("isForking")) request.add("untracked", "forkCount=0 runs the tests inside Maven");
    }

    private void addClassPath() throws ReflectiveOperationException {
        Reflected path = new Reflected(mojo.call("generateTestClasspath"));
        if (path.hasMethod("toClasspath")) path = new Reflected(path.call("toClasspath"));
        for (Object element : (List<?>) path.call("getClassPath")) {
            // Surefire 2 adds its own helpers for TestNG.
            if (element.toString().matches(".*/surefire-(testng-utils|grouper)-[^/]*")) continue;
            request.add("classpath", element);
        }
    }

    private void addSources() {
        addBuilt(project.getArtifact());
        addMainRoots(project);
        addRoots(project.getTestCompileSourceRoots(), project.getTestResources());
        for (Artifact dependency : project.getArtifacts()) {
            MavenProject sibling = builderOf(dependency);
            if (sibling == null) continue;
            addBuilt(dependency);
            addMainRoots(sibling);
            if (dependency.hasClassifier()) addRoots(sibling.getTestCompileSourceRoots(), sibling.getTestResources());
        }
        for (MavenProject model = project; model != null; model = model.getParent()) {
            request.add("build-file", model.getFile());
        }
    }

    private MavenProject builderOf(Artifact artifact) {
        for (MavenProject sibling : session.getProjects()) {
            if (sibling.getArtifactId().equals(artifact.getArtifactId())
                    && sibling.getGroupId().equals(artifact.getGroupId())
                    && sibling.getVersion().equals(artifact.getBaseVersion())) return sibling;
        }
        return null;
    }

    private void addBuilt(Artifact artifact) {
        File file = artifact.getFile();
        if (file != null && file.isFile() && request.values("classpath").contains(file.getAbsolutePath())) {
            request.add("built", file.getAbsolutePath());
        }
    }

    /** A multi-release build tells only the compiler of its further roots. */
    private void addMainRoots(MavenProject module) {
        addRoots(module.getCompileSourceRoots(), module.getResources());
        Plugin compiler = module.getPlugin("org.apache.maven.plugins:maven-compiler-plugin");
        if (compiler == null) return;
        for (PluginExecution compilation : compiler.getExecutions()) {
            Xpp3Dom configuration = (Xpp3Dom) compilation.getConfiguration();
            Xpp3Dom roots = configuration == null ? null : configuration.getChild("compileSourceRoots");
            if (roots == null) continue;
            for (Xpp3Dom root : roots.getChildren()) {
                String folder = root.getValue();
                if (folder != null) request.add("sources", module.getBasedir().toPath().resolve(folder));
            }
        }
    }

    private void addRoots(List<String> sourceRoots, List<Resource> resources) {
        request.addEach("sources", sourceRoots);
        for (Resource resource : resources) request.add("sources", resource.getDirectory());
    }

    private void addSettings() throws ReflectiveOperationException, IOException {
        request.addPair("setting", execution.getArtifactId(), execution.getVersion());
        for (String name : SETTINGS) request.addPair("setting", name, mojo.text(name));
        Map<?, ?> providerProperties = (Map<?, ?>) mojo.get("properties");
        if (providerProperties != null) {
            new TreeMap<Object, Object>(providerProperties)
                    .forEach((name, value) -> request.addPair("setting", "properties." + name, value));
        }
        for (Dependency dependency : execution.getPlugin().getDependencies()) {
            request.addPair("setting", dependency.getManagementKey(), dependency.getVersion());
        }
        for (String path : mojo.texts("suiteXmlFiles")) {
            File suite = new File(path);
            if (!suite.isFile()) continue;
            request.add("suite", suite.getAbsolutePath());
            request.addPair("setting", suite.getName(), new String(Files.readAllBytes(suite.toPath()), ISO_8859_1));
        }
    }

    /** In Surefire's order, where a later value overrides an earlier one. */
    private void addProperties() throws ReflectiveOperationException, IOException {
        request.addPairs("property", (Map<?, ?>) mojo.get("systemProperties"));
        File file = (File) mojo.get("systemPropertiesFile");
        if (file != null && file.isFile()) {
            Properties loaded = new Properties();
            try (InputStream in = Files.newInputStream(file.toPath())) {
                loaded.load(in);
            }
            request.addPairs("property", loaded);
        }
        request.addPairs("property", (Map<?, ?>) mojo.get("systemPropertyVariables"));
        if (!Boolean.FALSE.equals(mojo.get("promoteUserPropertiesToSystemProperties"))) {
            request.addPairs("property", session.getUserProperties());
        }
    }

    private void addEnvironment() throws ReflectiveOperationException {
        request.addPairs("inherited", System.getenv());
        request.addEach("env", mojo.texts("excludedEnvironmentVariables"));
        request.addPairs("env", (Map<?, ?>) mojo.get("environmentVariables"));
    }

    private void addFilters(ClassScan scan) throws ReflectiveOperationException, IOException {
        for (String name : FILTERS) request.addPair("filter", name, mojo.text(name));

        List<String> patterns = new ArrayList<>();
        for (String list : Arrays.asList("includes", "excludes")) {
            for (String pattern : mojo.texts(list)) patterns.add(list + "=" + pattern);
            for (String pattern : scan.patternsIn(list + "File")) patterns.add(list + "=" + pattern);
        }
        // One method pattern makes the class patterns apply within classes as well. From 3.6 they always do.
        if (patterns.stream().anyMatch(pattern -> pattern.contains("#")) || isAtLeast(execution, "3.6.0-alpha")) {
            request.addEach("filter", patterns);
        }
    }

    private void addCandidates(ClassScan scan) throws ReflectiveOperationException {
        request.addEach("candidate", scan.candidates);
        if (scan.decidesWhatRuns()) request.add("candidates", "known");
        if (scan.isNarrowed()) request.add("named", "yes");
        if (new CoverageGate(session).judges(project)) request.add("full", "jacoco:check needs every test's coverage");
    }
}
