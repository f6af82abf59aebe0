import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.TestNG;

/** Prints the test methods that the JUnit Platform's engines and TestNG discover in a folder, and runs none. */
public final class Discover {
    private Discover() {}

    public static void main(String[] args) {
        File folder = new File(args[0]);
        Set<String> ids = new TreeSet<>();
        askPlatform(ids, folder);
        askTestNg(ids, folder);
        ids.forEach(System.out::println);
    }

    private static void askPlatform(Set<String> ids, File folder) {
        TestPlan plan = LauncherFactory.create().discover(LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClasspathRoots(Collections.singleton(folder.toPath())))
                .build());
        for (TestIdentifier engine : plan.getRoots()) {
            for (TestIdentifier test : plan.getDescendants(engine)) {
                test.getSource().filter(MethodSource.class::isInstance).map(MethodSource.class::cast)
                        .ifPresent(method -> ids.add(method.getClassName() + "#" + method.getMethodName()));
            }
        }
    }

    /** TestNG shows its list to an interceptor, which then leaves it nothing to run. */
    private static void askTestNg(Set<String> ids, File folder) {
        List<Class<?>> classes = ReflectionSupport.findAllClassesInClasspathRoot(folder.toURI(), any -> true, any -> true);
        TestNG testNg = new TestNG(false);
        testNg.setVerbose(0);
        testNg.setPreserveOrder(false);
        testNg.setTestClasses(classes.stream().filter(any -> !any.isAnonymousClass()).toArray(Class<?>[]::new));
        testNg.addListener((IMethodInterceptor) (methods, context) -> {
            for (IMethodInstance test : methods)
                ids.add(test.getInstance().getClass().getName() + "#" + test.getMethod().getMethodName());
            return new ArrayList<>();
        });
        testNg.run();
    }
}
