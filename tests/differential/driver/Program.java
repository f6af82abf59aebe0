import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** A generated project: its types, and the inputs that are not code. */
final class Program {
    /** How many names there are for resources, for files and for properties. */
    static final int INPUT_NAMES = 4;

    final TreeMap<String, Type> types = new TreeMap<>();
    final TreeMap<String, String> resources = new TreeMap<>();
    final TreeMap<String, String> files = new TreeMap<>();
    final TreeMap<String, String> properties = new TreeMap<>();

    static String inputName(int number) {
        return "input" + number % INPUT_NAMES;
    }

    Program copy() {
        Program copy = new Program();
        types.forEach((name, type) -> copy.types.put(name, type.copy()));
        copy.resources.putAll(resources);
        copy.files.putAll(files);
        copy.properties.putAll(properties);
        return copy;
    }

    /** The type itself and then its supertypes, classes first. Empty for null. */
    List<Type> lineage(Type type) {
        List<Type> lineage = new ArrayList<>();
        if (type != null) {
            lineage.add(type);
            lineage.addAll(lineage(types.get(type.superclass)));
            lineage.addAll(lineage(types.get(type.superinterface)));
        }
        return lineage;
    }

    /** The member of that name which the type declares or inherits, or null. */
    Member resolve(Type type, String name) {
        for (Type ancestor : lineage(type)) {
            if (ancestor.members.containsKey(name)) return ancestor.members.get(name);
        }
        return null;
    }

    List<String> testClasses() {
        return types.values().stream()
                .filter(type -> !type.membersOf(Member.Kind.TEST).isEmpty())
                .map(type -> "p." + type.name())
                .toList();
    }

    /** All that the compiled form of one type can owe to another. */
    String outline() {
        StringBuilder outline = new StringBuilder();
        for (Type type : types.values()) {
            outline.append(List.of(type.name(), type.superclass, type.superinterface));
            if (type.kind == Type.Kind.TEST) continue;
            outline.append(type.members.keySet()).append(type.membersOf(Member.Kind.CONSTANT));
        }
        return outline.toString();
    }
}
