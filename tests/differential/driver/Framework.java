import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A test framework: its annotations, its jars and its launcher. */
enum Framework {
    JUNIT4("@org.junit.Test", "@org.junit.Before", "@org.junit.BeforeClass", "(junit|hamcrest-core)-[0-9].*",
            JUnit4Launcher.class, JUnit4Launcher::run),
    JUPITER("@org.junit.jupiter.api.Test", "@org.junit.jupiter.api.BeforeEach", "@org.junit.jupiter.api.BeforeAll",
            "(junit-jupiter-(api|engine)|junit-platform-(commons|engine|launcher)|opentest4j|apiguardian-api)-[0-9].*",
            JupiterLauncher.class, JupiterLauncher::run);

    final String test;
    final String setUp;
    final String classSetUp;
    final Class<?> launcher;
    final Function<List<Class<?>>, Map<String, String>> run;
    private final String jarPattern;

    Framework(String test, String setUp, String classSetUp, String jarPattern, Class<?> launcher,
            Function<List<Class<?>>, Map<String, String>> run) {
        this.test = test;
        this.setUp = setUp;
        this.classSetUp = classSetUp;
        this.jarPattern = jarPattern;
        this.launcher = launcher;
        this.run = run;
    }

    String classPath(Path jars) throws IOException {
        try (Stream<Path> all = Files.list(jars)) {
            return all.filter(jar -> jar.getFileName().toString().matches(jarPattern))
                    .map(Path::toString).sorted().collect(Collectors.joining(":"));
        }
    }
}
