import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs a workspace's tests, in full or under br. A result maps each test that ran to its outcome. */
final class Runner {
    private static final int PATIENCE_SECONDS = 120;
    private static final Pattern SELECTED =
            Pattern.compile("\"id\": *\"([^\"]*)\",\\s*\"run\": *true,\\s*\"reason\": *\"([^\"]*)\"");

    private final Workspace workspace;
    private final Options options;
    private final String agent;

    Runner(Workspace workspace, Options options) throws IOException, InterruptedException {
        this.workspace = workspace;
        this.options = options;
        agent = execute("agent", List.of(options.br.toString(), "agent")).strip();
    }

    /** In this JVM, where a new class loader gives the program fresh state. */
    Map<String, String> runInFull(Program program) throws IOException, ClassNotFoundException {
        Map<String, String> properties = properties(program, workspace.data);
        properties.forEach(System::setProperty);
        try (URLClassLoader loader = new URLClassLoader(new URL[] {workspace.classes.toUri().toURL()})) {
            return workspace.framework.run.apply(Outcomes.load(program.testClasses(), loader));
        } finally {
            properties.keySet().forEach(System::clearProperty);
        }
    }

    Map<String, String> runUnderBr(Program program) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                agent, "-Xshare:auto", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx64m"));
        properties(program, workspace.root.relativize(workspace.data))
                .forEach((name, value) -> command.add("-D" + name + "=" + value));
        command.addAll(List.of("-cp", workspace.classes + ":" + options.launcher + ":" + workspace.libraries,
                workspace.framework.launcher.getName()));
        command.addAll(program.testClasses());
        return Outcomes.parse(execute("run", command));
    }

    /** The tests that would run now, with their reasons. */
    Map<String, String> select() throws IOException, InterruptedException {
        String json = execute("select", List.of(options.br.toString(), "select", "--format", "json"));
        Map<String, String> reasons = new TreeMap<>();
        for (Matcher test = SELECTED.matcher(json); test.find(); ) reasons.put(test.group(1), test.group(2));
        if (!json.contains("\"SELECT\"") || reasons.size() != json.split("\"run\": *true", -1).length - 1) {
            throw new IllegalStateException("br select has no usable index, or has changed its format: " + json);
        }
        return reasons;
    }

    private static Map<String, String> properties(Program program, Path data) {
        Map<String, String> properties = new TreeMap<>(program.properties);
        properties.put("data.folder", data.toString());
        return properties;
    }

    /** Logs go beside the project, where no test can see them. */
    private String execute(String name, List<String> command) throws IOException, InterruptedException {
        Path out = workspace.root.resolveSibling(name + ".out");
        Path err = workspace.root.resolveSibling(name + ".err");
        ProcessBuilder builder = new ProcessBuilder(command).directory(workspace.root.toFile());
        builder.environment().keySet().removeIf(variable -> variable.startsWith("BR_"));
        builder.environment().put("BR_EXPLAIN", "true");
        Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        if (!process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)) process.destroyForcibly();
        if (process.waitFor() != 0) {
            throw new IllegalStateException(String.join(" ", command) + " failed: " + Files.readString(err));
        }
        return Files.readString(out);
    }
}
