import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** A program on disk, compiled in this JVM. */
final class Workspace {
    private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
    private static final StandardJavaFileManager FILES = COMPILER.getStandardFileManager(null, null, null);

    final Path root;
    final Path classes;
    final Path data;
    final Framework framework;
    final String libraries;
    /** What the compiler said when it last refused. */
    String complaint = "";

    private final Path sources;
    private final Map<String, String> compiled = new HashMap<>();
    private String outline = "";

    Workspace(Path root, Framework framework, Options options) throws IOException {
        this.root = root;
        this.framework = framework;
        libraries = framework.classPath(options.jars);
        classes = Files.createDirectories(root.resolve("classes"));
        data = root.resolve("data");
        sources = root.resolve("src");
        // Marks the project's root, whatever lies above it.
        Files.createDirectories(root.resolve(".git"));
        if (!compile(List.of(options.support))) throw new IllegalStateException(complaint);
    }

    /** False if the program does not compile. */
    boolean build(Program program) throws IOException {
        Map<String, String> texts = writeSources(sources, program);
        mirror(classes.resolve("inputs"), program.resources);
        mirror(data, program.files);

        if (!outline.equals(program.outline())) compiled.clear();
        outline = program.outline();
        compiled.entrySet().retainAll(texts.entrySet());
        for (Path file : list(classes.resolve("p"))) {
            String source = file.getFileName().toString().split("[$.]")[0] + ".java";
            if (!compiled.containsKey(source) && !source.equals("Use.java")) Files.delete(file);
        }
        List<Path> stale = texts.keySet().stream().filter(name -> !compiled.containsKey(name)).sorted()
                .map(sources::resolve).toList();
        if (!stale.isEmpty() && !compile(stale)) return false;
        compiled.putAll(texts);
        return true;
    }

    /** Returns the texts by file name. */
    Map<String, String> writeSources(Path folder, Program program) throws IOException {
        Map<String, String> texts = new HashMap<>();
        for (Type type : program.types.values()) {
            texts.put(type.name() + ".java", new TypeWriter(program, type, framework).write());
        }
        mirror(folder, texts);
        return texts;
    }

    private boolean compile(List<Path> files) {
        StringWriter said = new StringWriter();
        List<String> flags = List.of("-d", classes.toString(), "-cp", classes + ":" + libraries, "-g", "-proc:none",
                "-Xlint:none", "-implicit:none");
        boolean accepted = COMPILER.getTask(said, FILES, null, flags, null, FILES.getJavaFileObjectsFromPaths(files)).call();
        complaint = said.toString();
        return accepted;
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.toList();
        }
    }

    private static void mirror(Path folder, Map<String, String> texts) throws IOException {
        Map<String, String> missing = new HashMap<>(texts);
        for (Path file : list(Files.createDirectories(folder))) {
            if (!missing.remove(file.getFileName().toString(), Files.readString(file))) Files.delete(file);
        }
        for (var text : missing.entrySet()) Files.writeString(folder.resolve(text.getKey()), text.getValue());
    }

    static void delete(Path tree) throws IOException {
        List<Path> paths = new ArrayList<>();
        try (Stream<Path> all = Files.walk(tree)) {
            all.sorted(Comparator.reverseOrder()).forEach(paths::add);
        }
        for (Path path : paths) Files.delete(path);
    }
}
