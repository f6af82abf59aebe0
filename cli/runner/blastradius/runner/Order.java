package blastradius.runner;

import blastradius.glue.Message;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One order to run tests. */
final class Order {
    enum Outcome { PASSED, FAILED, ABORTED, DISABLED }

    final Task task;
    /** Classes, and for the JUnit Platform also unique ids. */
    final List<String> selected;
    final Set<String> only;
    private final Set<String> except, watched;
    private final Events events;

    Order(Message message, Task task, Events events) {
        this.task = task;
        this.events = events;
        selected = message.values("select");
        only = new HashSet<>(message.values("only"));
        except = new HashSet<>(message.values("except"));
        watched = new HashSet<>(message.values("watch"));
    }

    boolean wants(Node test) {
        return (only.isEmpty() || test.isIn(only)) && !test.isIn(except) && task.allows(test);
    }

    void started(Node node) {
        events.started(node, node.isIn(watched));
    }

    /** The cause may be null. */
    void finished(Node node, Outcome outcome, Throwable cause) {
        events.finished(node, node.isIn(watched), outcome, cause);
    }

    /** Null for a class that no build would run by itself. One that cannot be loaded is reported. */
    Class<?> load(String name) {
        Node node = new Node(name, name, "");
        if (node.isIn(except)) return null;
        try {
            Class<?> type = Class.forName(name, false, ClassLoader.getSystemClassLoader());
            return type.isMemberClass() && !Modifier.isStatic(type.getModifiers()) ? null : type;
        } catch (ClassNotFoundException | LinkageError failure) {
            finished(node, Outcome.FAILED, failure);
            return null;
        }
    }
}
