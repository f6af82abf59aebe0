package blastradius.runner;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.Test;
import org.junit.experimental.categories.Categories;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;

/** JUnit 4, and JUnit 3 through it. An address is a display name. */
final class JUnit4Run implements Framework {
    @Override
    public void run(Order order) throws ClassNotFoundException {
        Set<Class<?>> included = categories(order.task.filters("groups", "includeCategories"));
        Set<Class<?>> excluded = categories(order.task.filters("excludedGroups", "excludeCategories"));
        for (String name : order.selected) {
            Class<?> type = order.load(name);
            if (type == null || !holdsTests(type)) continue;
            Node root = new Node(name, name, "");
            order.started(root);
            Runner runner = Request.aClass(type).getRunner();
            RunNotifier notifier = new RunNotifier();
            notifier.addListener(new Listener(order, name));
            try {
                Filter wanted = new Wanted(order, name);
                if (!included.isEmpty() || !excluded.isEmpty()) {
                    Categories.CategoryFilter.categoryFilter(true, included, true, excluded).apply(runner);
                }
                if (!wantsAll(wanted, runner.getDescription())) wanted.apply(runner);
                runner.run(notifier);
            } catch (NoTestsRemainException nothingToRun) {
                // The filters leave this class out.
            }
            order.finished(root, Order.Outcome.PASSED, null);
        }
    }

    private static Set<Class<?>> categories(List<String> lists) throws ClassNotFoundException {
        Set<Class<?>> categories = new HashSet<>();
        for (String name : Task.items(lists)) categories.add(Class.forName(name, false, ClassLoader.getSystemClassLoader()));
        return categories;
    }

    private static boolean holdsTests(Class<?> type) {
        if (Modifier.isAbstract(type.getModifiers())) return false;
        boolean found = type.isAnnotationPresent(RunWith.class) || junit.framework.Test.class.isAssignableFrom(type);
        for (Class<?> owner = type; owner != null && !found; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                found |= method.isAnnotationPresent(Test.class)
                        || method.getName().equals("suite") && Modifier.isStatic(method.getModifiers());
            }
        }
        return found;
    }

    /** Some runners behave otherwise once they are filtered at all, as Mockito's strict one does. */
    private static boolean wantsAll(Filter filter, Description description) {
        boolean all = !description.isTest() || filter.shouldRun(description);
        for (Description child : description.getChildren()) all &= wantsAll(filter, child);
        return all;
    }

    private static Node describe(Description description, String root) {
        String label = description.getMethodName() == null ? "" : description.getMethodName();
        int bracket = label.indexOf('[');
        String className = description.getClassName().startsWith("[") ? root : description.getClassName();
        Node node = new Node(description.getDisplayName(), className, bracket < 0 ? label : label.substring(0, bracket));
        node.names.add(root);
        node.label = label;
        node.isTest = !label.isEmpty();
        return node;
    }

    private static final class Wanted extends Filter {
        private final Order order;
        private final String root;

        Wanted(Order order, String root) {
            this.order = order;
            this.root = root;
        }

        @Override
        public boolean shouldRun(Description description) {
            for (Description child : description.getChildren()) {
                if (shouldRun(child)) return true;
            }
            return description.isTest() && order.wants(JUnit4Run.describe(description, root));
        }

        @Override
        public String describe() {
            return "the tests that br wants";
        }
    }

    private static final class Listener extends RunListener {
        private final Order order;
        private final String root;
        private final Map<Description, Result> running = new ConcurrentHashMap<>();

        private static final class Result {
            Order.Outcome outcome = Order.Outcome.PASSED;
            Throwable cause;
        }

        Listener(Order order, String root) {
            this.order = order;
            this.root = root;
        }

        @Override
        public void testStarted(Description test) {
            running.put(test, new Result());
            order.started(describe(test, root));
        }

        @Override
        public void testFailure(Failure failure) {
            note(failure.getDescription(), Order.Outcome.FAILED, failure.getException());
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            note(failure.getDescription(), Order.Outcome.ABORTED, failure.getException());
        }

        @Override
        public void testIgnored(Description test) {
            note(test, running.containsKey(test) ? Order.Outcome.ABORTED : Order.Outcome.DISABLED, null);
        }

        @Override
        public void testFinished(Description test) {
            Result result = running.remove(test);
            if (result != null) order.finished(describe(test, root), result.outcome, result.cause);
        }

        /** What has not started is a class, or an ignored test. */
        private void note(Description description, Order.Outcome outcome, Throwable cause) {
            Result result = running.get(description);
            if (result == null) {
                order.finished(describe(description, root), outcome, cause);
            } else if (result.outcome != Order.Outcome.FAILED) {
                result.outcome = outcome;
                result.cause = cause;
            }
        }
    }
}
