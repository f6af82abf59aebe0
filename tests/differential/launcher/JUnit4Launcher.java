import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs the named classes with JUnit 4, in order. */
public final class JUnit4Launcher extends RunListener {
    private final Map<String, String> outcomes = new TreeMap<>();

    private JUnit4Launcher() {}

    public static void main(String[] names) throws ClassNotFoundException {
        Outcomes.print(run(Outcomes.load(List.of(names), ClassLoader.getSystemClassLoader())));
    }

    static Map<String, String> run(List<Class<?>> classes) {
        JUnit4Launcher listener = new JUnit4Launcher();
        JUnitCore core = new JUnitCore();
        core.addListener(listener);
        core.run(classes.toArray(new Class<?>[0]));
        return listener.outcomes;
    }

    @Override
    public void testStarted(Description test) {
        record(test, Outcomes.PASSED);
    }

    @Override
    public void testFailure(Failure failure) {
        record(failure.getDescription(), Outcomes.of(failure.getException()));
    }

    private void record(Description test, String outcome) {
        outcomes.put(Outcomes.id(test.getClassName(), test.getMethodName()), outcome);
    }
}
