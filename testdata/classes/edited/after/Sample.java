import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.function.IntSupplier;

/** The unit tests compare this class with its namesake in ../before. A member's name says how the two differ. */
public class Sample {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Visible {
        Class<?> type() default Object.class;

        Thread.State state() default Thread.State.NEW;
    }

    @interface Invisible {}

    static final int NEW_CONSTANT = 2;
    static List<String> names;
    Object kept;

    // It renumbers the constants, lines and anonymous classes that follow.
    Object[] added() {
        return new Object[] {"added", new Object() {}};
    }

    // An overload, since javac 25 numbers the lambdas of each method name apart.
    IntSupplier sameLambda(int unused) {
        return () -> 2;
    }

    String same() {
        return "same" + names.size();
    }

    IntSupplier sameLambda() {
        return () -> 1;
    }

    Object sameAnonymous() {
        return new Object() {};
    }

    String newLiteral() {
        return "new";
    }

    int newCallee(int n) {
        return Math.negateExact(n);
    }

    int newHandler(String text) {
        try {
            return Integer.parseInt(text);
        } catch (RuntimeException e) {
            return 0;
        }
    }

    synchronized void newModifier() {}

    void newThrows() throws Exception {}

    @Visible(type = Integer.class, state = Thread.State.BLOCKED)
    @Invisible
    void newAnnotationValue() {}

    void keepsEither(Object first, Object second, boolean which) {
        Object chosen = which ? first : second;
        kept = chosen;
    }

    String keepsResult(String text, String unused) {
        String trimmed = text.trim();
        names.add(trimmed);
        return trimmed;
    }
}

class Tables {
    static final String[] NEW_CONSTANTS = {"blue", "green"};
    private static final byte[] NEW_BUFFER = new byte[64];
    static final List<Integer> SAME_LIST = java.util.Arrays.asList(1, 2);
    static final java.util.regex.Pattern NEW_PATTERN = java.util.regex.Pattern.compile("blue");
    static final int SAME_COUNT = SAME_LIST.size();
    static final String SAME_CHOICE = SAME_COUNT > 1 ? "many" : "one";
    static final byte[] SAME_HUGE = new byte[1 << 30];
    static int sameTwice = 1;

    static {
        sameTwice = 2;
    }

    static int first() {
        assert SAME_COUNT > 0;
        return NEW_CONSTANTS.length;
    }
}
