import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Checks that each class in a folder of jars, once rewritten, passes this JVM's verifier wherever the original does.
 * No class is initialised, so none of the jars' code runs.
 */
public final class VerifierCheck {
    private static final String[] PATCHES = {"probes", "hooks", "mutants"};
    /** The refusals that sound classes can meet. */
    private static final String LIMITS = ".*(longer than 64 KB|farther than 32 KB|constant pool is full)";

    private final String tool;
    private int passed, failed, refused, unlinkable;

    private VerifierCheck(String tool) {
        this.tool = tool;
    }

    public static void main(String[] args) throws Exception {
        File[] jars = new File(args[1]).listFiles((folder, name) -> name.endsWith(".jar"));
        Arrays.sort(jars);
        requireVerifier();
        VerifierCheck check = new VerifierCheck(args[0]);
        URL[] urls = new URL[jars.length];
        for (int i = 0; i < jars.length; i++) urls[i] = jars[i].toURI().toURL();
        for (File jar : jars) {
            try (URLClassLoader others = new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent())) {
                check.checkJar(jar, others);
            }
        }
        System.out.printf("Java %s, %d jars: %d classes do not link here as they are, and %d rewrites were refused%n",
                System.getProperty("java.version"), jars.length, check.unlinkable, check.refused);
        System.out.printf("verifier: %d passed, %d failed%n", check.passed, check.failed);
        System.exit(check.failed == 0 && check.passed > 0 ? 0 : 1);
    }

    private void checkJar(File jar, ClassLoader others) throws IOException, InterruptedException {
        JarClasses original = JarClasses.original(jar);
        ClassLoader loader = original.loader(others);
        List<String> sound = new ArrayList<>(original.byName.keySet());
        sound.removeIf(name -> link(name, loader) != null);
        unlinkable += original.byName.size() - sound.size();
        for (String patches : PATCHES) {
            JarClasses rewritten = original.rewritten(tool, patches, jar);
            for (String refusal : rewritten.refusals) {
                System.out.println(jar.getName() + ", " + patches + ": refused: " + refusal);
                if (refusal.matches(LIMITS)) refused++;
                else failed++;
            }
            ClassLoader rewrittenLoader = rewritten.loader(others);
            for (String name : new ArrayList<>(sound)) {
                Throwable problem = link(name, rewrittenLoader);
                if (problem == null) continue;
                System.out.println(jar.getName() + ", " + patches + ": " + name + ": " + problem);
                sound.remove(name);
                failed++;
            }
        }
        passed += sound.size();
    }

    /** Reflection links a class, and so verifies it. Gives what went wrong, or null. */
    private static Throwable link(String name, ClassLoader loader) {
        try {
            Class.forName(name, false, loader).getConstructors();
            return null;
        } catch (ClassNotFoundException | LinkageError | SecurityException problem) {
            return problem;
        }
    }

    /** Proves that link() verifies, with a class whose one method pops an empty stack. */
    private static void requireVerifier() {
        String bytes = "\u00ca\u00fe\u00ba\u00be\0\0\0\064\0\7\1\0\3Bad\7\0\1\1\0\020java/lang/Object\7\0\3\1\0\3()V"
                + "\1\0\4Code\0\041\0\2\0\4\0\0\0\0\0\1\0\011\0\1\0\5\0\1\0\6\0\0\0\016\0\1\0\0\0\0\0\2\127\261\0\0\0\0\0\0";
        JarClasses bad = new JarClasses();
        bad.byName.put("Bad", bytes.getBytes(StandardCharsets.ISO_8859_1));
        Throwable problem = link("Bad", bad.loader(null));
        if (!(problem instanceof VerifyError)) throw new AssertionError("the verifier is off", problem);
    }
}
