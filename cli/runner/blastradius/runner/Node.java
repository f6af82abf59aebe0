package blastradius.runner;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** One execution of a test, or a container of tests, in terms that every framework has. */
final class Node {
    final String address, className, method;
    /** Its address and id, and those of all that it lies in. An order may use any of them. */
    final List<String> names = new ArrayList<>();
    /** The address of the smallest thing around it that can be left out. */
    String unit;
    /** For reports. */
    String label;
    boolean isTest;

    /** The class and the method are empty where there is none. */
    Node(String address, String className, String method) {
        this.address = address;
        this.className = className;
        this.method = method;
        unit = address;
        label = method;
        names.add(address);
        if (!method.isEmpty()) names.add(className + "#" + method);
        if (!className.isEmpty()) names.add(className);
    }

    boolean isIn(Set<String> set) {
        return !Collections.disjoint(set, names);
    }
}
