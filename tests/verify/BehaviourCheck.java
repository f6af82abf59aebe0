import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** Runs rewritten code: it must behave as the original does, and call the hooks in order. */
public final class BehaviourCheck {
    private static final String SUBJECT = "sample.Subject";
    private static final int CONSTRUCTOR = "<init>".hashCode();
    private static final Map<Object, String> HOOK_NAMES = new HashMap<>();
    private static int passed, failed;

    private BehaviourCheck() {}

    /** Takes rewrite-jar, the jar of samples, and JUnit 3.8.1, whose `finally` blocks are subroutines. */
    public static void main(String[] args) throws Exception {
        File jar = new File(args[1]), junit = new File(args[2]);
        JarClasses classes = JarClasses.original(jar);
        Class<?> original = classes.loader(null).loadClass(SUBJECT);
        Class<?> probed = classes.rewritten(args[0], "probes", jar).loader(null).loadClass(SUBJECT);
        Class<?> hooked = classes.rewritten(args[0], "hooks", jar).loader(null).loadClass(SUBJECT);
        HOOK_NAMES.put(CONSTRUCTOR, "<init>");
        for (Method method : original.getDeclaredMethods()) {
            HOOK_NAMES.put(method.getName().hashCode(), method.getName());
            if (Modifier.isPublic(method.getModifiers()) && Modifier.isStatic(method.getModifiers()))
                checkSameOutcomes(method.getName(), original, probed, hooked);
        }
        checkOrder(probed, hooked);
        checkAnswers(hooked);
        checkSubroutines(JarClasses.original(junit).rewritten(args[0], "hooks", junit).loader(null));
        System.out.printf("behaviour: %d passed, %d failed%n", passed, failed);
        System.exit(failed == 0 ? 0 : 1);
    }

    private static void checkSameOutcomes(String name, Class<?> original, Class<?> probed, Class<?> hooked)
            throws ReflectiveOperationException {
        for (int n : new int[] {0, 1, 2, 3, 7, 20}) {
            String expected = run(original, name, n);
            expect(name + " with probes", expected, run(probed, name, n));
            expect(name + " with hooks", expected, run(hooked, name, n));
            expect(name + " ends each activation once", true, isBalanced());
        }
    }

    private static void checkOrder(Class<?> probed, Class<?> hooked) throws ReflectiveOperationException {
        expectCalls(probed, "loopsToItsStart", 20, "hit");
        expectCalls(hooked, "loopsToItsStart", 20, "hit enter(loopsToItsStart,null,null,20) leave(loopsToItsStart,null)");
        expectCalls(hooked, "jumpsToAReturn", 2, "hit enter(jumpsToAReturn,null,null,2) leave(jumpsToAReturn,null)");
        expectCalls(hooked, "switches", 2, "hit enter(switches,null,null,2) leave(switches,pair)");
        expectCalls(hooked, "catches", 0, "hit enter(catches,null,null,0) leave(catches,null)");
        expectCalls(hooked, "catches", 7, "hit enter(catches,null,null,7) unwind(catches)");
        expectCalls(hooked, "throwsFromBelow", 0, "hit enter(throwsFromBelow,null,null,0) hit enter(divide,null,null,0)"
                + " unwind(divide) unwind(throwsFromBelow)");
        expectCalls(hooked, "passesArguments", 3, "hit enter(passesArguments,null,null,3) hit enter(<init>,null,owner,0)"
                + " hit enter(takes,owner,text,3) leave(takes,null) leave(passesArguments,null)");
    }

    /** patches.h has the results of methods with names of an even length replaced. */
    private static void checkAnswers(Class<?> hooked) throws ReflectiveOperationException {
        answerWith(result -> "other");
        expect("a replaced result", "[other]", run(hooked, "switches", 0));
        expect("a result that is only seen", "[early]", run(hooked, "branchesInsideNew", 0));
        expect("a primitive result", "[10]", run(hooked, "jumpsToAReturn", 2));
        expect("an answer of the wrong type", true, run(hooked, "annotatesTypes", 0).contains("ClassCastException"));
        expect("a failed cast is no second ending", true, isBalanced());
        answerWith(UnaryOperator.identity());
    }

    /** An unknown test name makes runBare throw, by way of its `finally`. */
    private static void checkSubroutines(ClassLoader junit) throws ReflectiveOperationException {
        Class<?> suite = junit.loadClass("junit.framework.TestSuite");
        Method warning = suite.getDeclaredMethod("warning", String.class);
        warning.setAccessible(true);
        Object test = warning.invoke(null, "on purpose");
        for (String name : new String[] {"runBare", "tearDown"}) HOOK_NAMES.put(name.hashCode(), name);
        String outcome = outcomeOf(junit.loadClass("junit.framework.TestCase").getMethod("runBare"), test);
        expect("the failure passes through the subroutine", true, outcome.contains("on purpose"));
        expect("the subroutine runs first", true, describeCalls().endsWith("leave(tearDown,null) unwind(runBare)"));
        expect("each activation ends once", true, isBalanced());
    }

    private static String run(Class<?> subject, String name, int n) throws ReflectiveOperationException {
        return outcomeOf(subject.getMethod(name, int.class), null, n);
    }

    /** The result, or the exception with the lines of the subject's frames. */
    private static String outcomeOf(Method method, Object target, Object... args) throws ReflectiveOperationException {
        calls().clear();
        try {
            return Arrays.deepToString(new Object[] {method.invoke(target, args)});
        } catch (InvocationTargetException thrown) {
            StringBuilder text = new StringBuilder(thrown.getCause().toString());
            for (StackTraceElement frame : thrown.getCause().getStackTrace())
                if (frame.getClassName().startsWith(SUBJECT))
                    text.append(' ').append(frame.getMethodName()).append(':').append(frame.getLineNumber());
            return text.toString();
        }
    }

    private static boolean isBalanced() throws ReflectiveOperationException {
        Deque<Object> open = new ArrayDeque<>();
        for (Object[] call : calls()) {
            if (call[0].equals("hit") || call[1].equals(CONSTRUCTOR)) continue;
            if (call[0].equals("enter")) open.push(call[1]);
            else if (!call[1].equals(open.poll())) return false;
        }
        return open.isEmpty() && !calls().isEmpty();
    }

    private static String describeCalls() throws ReflectiveOperationException {
        List<String> described = new ArrayList<>();
        for (Object[] call : new ArrayList<>(calls())) {
            StringBuilder text = new StringBuilder(call[0] + "(" + HOOK_NAMES.get(call[1]));
            for (int i = 2; i < call.length; i++) text.append(',').append(call[i]);
            described.add(call[0].equals("hit") ? "hit" : text + ")");
        }
        return String.join(" ", described);
    }

    private static void expectCalls(Class<?> subject, String name, int n, String expected)
            throws ReflectiveOperationException {
        run(subject, name, n);
        expect("the calls of " + name, expected, describeCalls());
    }

    private static void expect(String what, Object expected, Object actual) {
        if (Objects.equals(expected, actual)) {
            passed++;
            return;
        }
        System.out.printf("%s:%n  expected %s%n  but got  %s%n", what, expected, actual);
        failed++;
    }

    @SuppressWarnings("unchecked")
    private static List<Object[]> calls() throws ReflectiveOperationException {
        return (List<Object[]>) Class.forName("java.lang.BlastRadius").getField("CALLS").get(null);
    }

    private static void answerWith(UnaryOperator<Object> answer) throws ReflectiveOperationException {
        Class.forName("java.lang.BlastRadius").getField("answer").set(null, answer);
    }
}
