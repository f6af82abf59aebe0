package blastradius.runner;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The JUnit Platform, 1.3 to 6. An address is a unique id. */
final class PlatformRun implements Framework {
    private LauncherSession session;
    private Launcher launcher;

    PlatformRun() {
        try {
            session = LauncherFactory.openSession();
            launcher = session.getLauncher();
        } catch (NoSuchMethodError beforeVersion18) {
            launcher = LauncherFactory.create();
        }
    }

    @Override
    public void run(Order order) {
        List<DiscoverySelector> selectors = new ArrayList<>();
        for (String name : order.selected) {
            Class<?> type = name.startsWith("[") ? null : order.load(name);
            if (type != null) selectors.add(DiscoverySelectors.selectClass(type));
            if (name.startsWith("[")) selectors.add(DiscoverySelectors.selectUniqueId(name));
        }
        if (selectors.isEmpty()) return;
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request().selectors(selectors);
        request.filters(new Wanted(order));
        configure(request, order.task);
        launcher.execute(request.build(), new Listener(order));
    }

    @Override
    public void close() {
        if (session != null) session.close();
    }

    private static void configure(LauncherDiscoveryRequestBuilder request, Task task) {
        List<String> names = Task.items(task.filters("groups", "includeTags"));
        if (!names.isEmpty()) request.filters(TagFilter.includeTags(names));
        names = Task.items(task.filters("excludedGroups", "excludeTags"));
        if (!names.isEmpty()) request.filters(TagFilter.excludeTags(names));
        names = Task.items(task.filters("includeJUnit5Engines", "includeEngines"));
        if (!names.isEmpty()) request.filters(EngineFilter.includeEngines(names));
        names = Task.items(task.filters("excludeJUnit5Engines", "excludeEngines"));
        if (!names.isEmpty()) request.filters(EngineFilter.excludeEngines(names));
        Properties parameters = new Properties();
        try {
            for (String text : task.settings("properties.configurationParameters")) parameters.load(new StringReader(text));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        for (String name : parameters.stringPropertyNames()) request.configurationParameter(name, parameters.getProperty(name));
    }

    private static Node nodeOf(String id, TestSource source, Node parent) {
        String className = parent == null ? "" : parent.className, method = parent == null ? "" : parent.method;
        if (source instanceof MethodSource && method.isEmpty()) {
            className = ((MethodSource) source).getClassName();
            method = ((MethodSource) source).getMethodName();
        } else if (source instanceof ClassSource && method.isEmpty()) {
            className = ((ClassSource) source).getClassName();
        }
        Node node = new Node(id, className, method);
        if (parent != null) node.names.addAll(parent.names);
        return node;
    }

    private static final class Wanted implements PostDiscoveryFilter {
        private final Order order;

        Wanted(Order order) {
            this.order = order;
        }

        @Override
        public FilterResult apply(TestDescriptor test) {
            return FilterResult.includedIf(!test.getChildren().isEmpty() || order.wants(describe(test)));
        }

        private static Node describe(TestDescriptor test) {
            return test == null ? null
                    : nodeOf(test.getUniqueId().toString(), test.getSource().orElse(null), describe(test.getParent().orElse(null)));
        }
    }

    private static final class Listener implements TestExecutionListener {
        private final Order order;
        /** What has been registered while running and not yet started, and what has started and not yet ended. */
        private final Map<String, Node> known = new ConcurrentHashMap<>();
        private TestPlan plan;

        Listener(Order order) {
            this.order = order;
        }

        @Override
        public void testPlanExecutionStarted(TestPlan started) {
            plan = started;
        }

        @Override
        public void dynamicTestRegistered(TestIdentifier test) {
            Node node = describe(test);
            Node parent = known.get(test.getParentId().orElse(""));
            if (parent != null) node.unit = parent.unit;
            known.put(node.address, node);
        }

        @Override
        public void executionStarted(TestIdentifier test) {
            Node node = describe(test);
            known.put(node.address, node);
            order.started(node);
        }

        @Override
        public void executionSkipped(TestIdentifier test, String reason) {
            if (plan.getChildren(test).isEmpty() && test.getParentId().isPresent()) {
                Node node = describe(test);
                node.isTest = true;
                order.finished(node, Order.Outcome.DISABLED, null);
            }
            for (TestIdentifier child : plan.getChildren(test)) executionSkipped(child, reason);
        }

        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            TestExecutionResult.Status status = result.getStatus();
            Order.Outcome outcome = status == TestExecutionResult.Status.SUCCESSFUL ? Order.Outcome.PASSED
                    : status == TestExecutionResult.Status.ABORTED ? Order.Outcome.ABORTED : Order.Outcome.FAILED;
            order.finished(describe(test), outcome, result.getThrowable().orElse(null));
            known.remove(test.getUniqueId());
        }

        private Node describe(TestIdentifier test) {
            Node node = known.get(test.getUniqueId());
            if (node != null) return node;
            TestIdentifier parent = plan.getParent(test).orElse(null);
            node = nodeOf(test.getUniqueId(), test.getSource().orElse(null), parent == null ? null : describe(parent));
            node.isTest = test.isTest();
            if (node.isTest) node.label = test.getLegacyReportingName().replace("()", "");
            return node;
        }
    }
}
