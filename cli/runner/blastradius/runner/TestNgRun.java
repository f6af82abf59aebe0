package blastradius.runner;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.testng.IConfigurationListener2;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.ITestListener;
import org.testng.ITestNGListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.TestNG;

/**
 * TestNG 6.14 to 7. An address is {@code pkg.Class#method}, with {@code [n]} after it for one row of a data provider.
 * Any of the task's classes may hold the suite's set-up, so TestNG gets them all, and only the wanted methods run.
 */
final class TestNgRun implements Framework {
    @Override
    public void run(Order order) throws ReflectiveOperationException {
        Task task = order.task;
        TestNG testng = new TestNG(false);
        testng.setVerbose(0);
        List<String> suites = task.setUp.values("suite");
        if (suites.isEmpty()) testng.setTestClasses(classesOf(order));
        else testng.setTestSuites(suites);
        String included = String.join(",", task.filters("groups", "includeGroups"));
        String excluded = String.join(",", task.filters("excludedGroups", "excludeGroups"));
        if (!included.isEmpty()) testng.setGroups(included);
        if (!excluded.isEmpty()) testng.setExcludedGroups(excluded);
        for (String name : Task.items(task.settings("properties.listener", "listeners"))) {
            Class<?> listener = Class.forName(name, true, ClassLoader.getSystemClassLoader());
            testng.addListener((ITestNGListener) listener.getConstructor().newInstance());
        }
        testng.addListener((ITestNGListener) new Wanted(order));
        testng.addListener((ITestNGListener) new Listener(order));
        testng.run();
    }

    private static Class<?>[] classesOf(Order order) {
        Set<String> names = new LinkedHashSet<>(order.task.setUp.values("neighbour"));
        names.addAll(order.selected);
        List<Class<?>> classes = new ArrayList<>();
        for (String name : names) {
            Class<?> type = order.load(name);
            if (type != null && !Modifier.isAbstract(type.getModifiers())) classes.add(type);
        }
        return classes.toArray(new Class<?>[0]);
    }

    private static Node describe(ITestNGMethod method) {
        String className = method.getTestClass().getRealClass().getName();
        Node node = new Node(className + "#" + method.getMethodName(), className, method.getMethodName());
        node.isTest = method.isTest();
        return node;
    }

    private static final class Wanted implements IMethodInterceptor {
        private final Order order;

        Wanted(Order order) {
            this.order = order;
        }

        @Override
        public List<IMethodInstance> intercept(List<IMethodInstance> all, ITestContext context) {
            boolean takesWholeSuite = !order.task.setUp.values("suite").isEmpty();
            Set<String> classes = new LinkedHashSet<>(order.selected);
            List<IMethodInstance> kept = new ArrayList<>();
            for (IMethodInstance instance : all) {
                Node test = describe(instance.getMethod());
                List<Integer> rows = rowsOf(test);
                if (!rows.isEmpty() && !test.isIn(order.only)) {
                    instance.getMethod().setInvocationNumbers(rows);
                    test.names.add(test.address + "[" + rows.get(0) + "]");
                }
                if ((takesWholeSuite || classes.contains(test.className)) && order.wants(test)) kept.add(instance);
            }
            // TestNG throws if a dependency is missing.
            for (int next = 0; next < kept.size(); next++) {
                ITestNGMethod method = kept.get(next).getMethod();
                if (method.getMethodsDependedUpon().length + method.getGroupsDependedUpon().length == 0) continue;
                for (IMethodInstance other : all) {
                    if (dependsOn(method, other.getMethod()) && !kept.contains(other)) kept.add(other);
                }
            }
            List<IMethodInstance> inOrder = new ArrayList<>(all);
            inOrder.retainAll(new LinkedHashSet<>(kept));
            return inOrder;
        }

        private List<Integer> rowsOf(Node test) {
            List<Integer> rows = new ArrayList<>();
            for (String name : order.only) {
                if (name.startsWith(test.address + "[")) rows.add(Integer.valueOf(name.replaceAll(".*\\[|]", "")));
            }
            return rows;
        }

        /** Both kinds of dependency are patterns. An inherited method may be named by any class of its lineage. */
        private static boolean dependsOn(ITestNGMethod method, ITestNGMethod other) {
            for (String pattern : method.getMethodsDependedUpon()) {
                for (Class<?> owner = other.getTestClass().getRealClass(); owner != null; owner = owner.getSuperclass()) {
                    if ((owner.getName() + "." + other.getMethodName()).matches(pattern.replace("$", "\\$"))) return true;
                }
            }
            for (String pattern : method.getGroupsDependedUpon()) {
                if (Arrays.stream(other.getGroups()).anyMatch(group -> group.matches(pattern))) return true;
            }
            return false;
        }
    }

    private static final class Listener implements ITestListener, IConfigurationListener2 {
        private final Order order;
        /** Some versions announce a result twice. */
        private final Map<ITestResult, Integer> announced = Collections.synchronizedMap(new WeakHashMap<>());

        Listener(Order order) {
            this.order = order;
        }

        @Override
        public void onTestStart(ITestResult result) {
            order.started(describe(result.getMethod()));
        }

        @Override
        public void onTestSuccess(ITestResult result) {
            finish(result, Order.Outcome.PASSED);
        }

        @Override
        public void onTestFailure(ITestResult result) {
            finish(result, Order.Outcome.FAILED);
        }

        @Override
        public void onTestSkipped(ITestResult result) {
            finish(result, Order.Outcome.ABORTED);
        }

        @Override
        public void onTestFailedButWithinSuccessPercentage(ITestResult result) {
            finish(result, Order.Outcome.PASSED);
        }

        @Override
        public void beforeConfiguration(ITestResult result) {
            order.started(setUpOf(result));
        }

        @Override
        public void onConfigurationSuccess(ITestResult result) {
            order.finished(setUpOf(result), Order.Outcome.PASSED, null);
        }

        @Override
        public void onConfigurationFailure(ITestResult result) {
            order.finished(setUpOf(result), Order.Outcome.FAILED, result.getThrowable());
        }

        @Override
        public void onConfigurationSkip(ITestResult result) {
            order.finished(setUpOf(result), Order.Outcome.PASSED, null);
        }

        @Override
        public void onStart(ITestContext context) {}

        @Override
        public void onFinish(ITestContext context) {}

        private static Node setUpOf(ITestResult result) {
            String className = result.getTestClass().getRealClass().getName();
            Node node = new Node(className, className, "");
            node.label = result.getMethod().getMethodName();
            return node;
        }

        private void finish(ITestResult result, Order.Outcome outcome) {
            if (Integer.valueOf(result.getStatus()).equals(announced.put(result, result.getStatus()))) return;
            order.finished(describe(result.getMethod()), outcome, result.getThrowable());
        }
    }
}
