import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The classes of one jar, as they are or as rewrite-jar makes them. */
final class JarClasses {
    final Map<String, byte[]> byName = new TreeMap<>();
    final List<String> refusals = new ArrayList<>();

    static JarClasses original(File jar) throws IOException {
        JarClasses classes = new JarClasses();
        try (ZipFile zip = new ZipFile(jar)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (!entry.getName().endsWith(".class")) continue;
                classes.add(entry.getName(), read(new DataInputStream(zip.getInputStream(entry)), entry.getSize()));
            }
        }
        return classes;
    }

    /** A class that is refused keeps its bytes, as it would under the agent. */
    JarClasses rewritten(String tool, String patches, File jar) throws IOException, InterruptedException {
        JarClasses classes = new JarClasses();
        classes.byName.putAll(byName);
        Process process =
                new ProcessBuilder(tool, patches, jar.getPath()).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(process.getInputStream()))) {
            while (hasMore(in)) {
                String entry = new String(read(in, in.readInt()), StandardCharsets.UTF_8);
                boolean rewritten = in.readBoolean();
                byte[] bytes = read(in, in.readInt());
                if (rewritten) classes.add(entry, bytes);
                else classes.refusals.add(new String(bytes, StandardCharsets.UTF_8));
            }
        }
        if (process.waitFor() != 0) throw new IOException(tool + " failed on " + jar);
        return classes;
    }

    /** Prefers these classes to the parent's. */
    ClassLoader loader(ClassLoader parent) {
        return new ClassLoader(parent) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                byte[] bytes = byName.get(name);
                if (bytes == null) return super.loadClass(name, resolve);
                Class<?> loaded = findLoadedClass(name);
                return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
            }
        };
    }

    /** Of the versions of a class in a multi-release jar, the last in the jar wins. */
    private void add(String entry, byte[] bytes) {
        String name = entry.replaceAll("^META-INF/versions/\\d+/|\\.class$", "").replace('/', '.');
        if (!name.equals("module-info")) byName.put(name, bytes);
    }

    private static boolean hasMore(DataInputStream in) throws IOException {
        in.mark(1);
        boolean more = in.read() >= 0;
        in.reset();
        return more;
    }

    private static byte[] read(DataInputStream in, long size) throws IOException {
        byte[] bytes = new byte[(int) size];
        in.readFully(bytes);
        return bytes;
    }
}
