import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the named classes with JUnit Jupiter, in order. */
public final class JupiterLauncher implements TestExecutionListener {
    private final Map<String, String> outcomes = new TreeMap<>();

    private JupiterLauncher() {}

    public static void main(String[] names) throws ClassNotFoundException {
        Outcomes.print(run(Outcomes.load(List.of(names), ClassLoader.getSystemClassLoader())));
    }

    static Map<String, String> run(List<Class<?>> classes) {
        JupiterLauncher listener = new JupiterLauncher();
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        for (Class<?> type : classes) request.selectors(DiscoverySelectors.selectClass(type));
        LauncherFactory.create().execute(request.build(), listener);
        return listener.outcomes;
    }

    @Override
    public void executionFinished(TestIdentifier node, TestExecutionResult result) {
        Throwable failure = result.getThrowable().orElse(null);
        TestSource source = node.getSource().orElse(null);
        if (source instanceof MethodSource test) {
            outcomes.put(Outcomes.id(test.getClassName(), test.getMethodName()),
                    failure == null ? Outcomes.PASSED : Outcomes.of(failure));
        } else if (failure != null) {
            String owner = source instanceof ClassSource type ? type.getClassName() : node.getDisplayName();
            outcomes.put(Outcomes.id(owner, null), Outcomes.of(failure));
        }
    }
}
