import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Spells one type as a source file. */
final class TypeWriter {
    private static final String MAP = "java.util.Map<Integer, Integer> NAMEs = new java.util.HashMap<>();\n    ";
    private static final String LOOK_UP = "int NAME(int x) { int x0 = x & 1; Integer v = NAMEs.get(x0); "
            + "if (v == null) { v = BODY; NAMEs.put(x0, v); } return v; }";
    /** By rank: lazy, in a holder, and eager. */
    private static final List<String> SINGLETONS = List.of(
            "private static OWNER NAME;\n    static OWNER NAME() { if (NAME == null) NAME = BODY; return NAME; }",
            "private static class Holder { static final OWNER ONE = BODY; }\n"
                    + "    static OWNER NAME() { return Holder.ONE; }",
            "private static final OWNER NAME = BODY;\n    static OWNER NAME() { return NAME; }");

    private final Program program;
    private final Type type;
    private final Framework framework;

    TypeWriter(Program program, Type type, Framework framework) {
        this.program = program;
        this.type = type;
        this.framework = framework;
    }

    String write() {
        StringBuilder out = new StringBuilder("package p;\n" + "// A comment.\n".repeat(type.layout));
        if (type.annotation != 0) out.append("@Use.Mark(").append(type.annotation).append(")\n");
        out.append(header()).append(" {\n");
        if (type.kind == Type.Kind.ENUM) {
            out.append("    FIRST(1),\n");
            type.membersOf(Member.Kind.ENUM_CONSTANT).forEach(constant -> out.append(declare(constant)));
            out.append("    ;\n    final int weight;\n    " + type.name() + "(int weight) { this.weight = weight; }\n");
        }
        List<Member> methods = new ArrayList<>();
        for (Member member : type.members.values()) {
            // javac numbers enum cases in order of use, so moving a switch would change code.
            if (isPlainMethod(member) && !declare(member).contains("switch")) methods.add(member);
            else if (member.kind() != Member.Kind.ENUM_CONSTANT) out.append(declare(member));
        }
        // Moving methods renumbers their lambdas and anonymous classes.
        Collections.rotate(methods, type.layout);
        methods.forEach(method -> out.append(declare(method)));
        return out.append("}\n").toString();
    }

    private static boolean isPlainMethod(Member member) {
        return member.kind() == Member.Kind.STATIC_METHOD || member.kind() == Member.Kind.VIRTUAL_METHOD
                || member.kind() == Member.Kind.TEST;
    }

    private String header() {
        boolean isInterface = type.kind == Type.Kind.INTERFACE;
        String header = (isInterface ? "public interface " : type.kind == Type.Kind.ENUM ? "public enum " : "public class ")
                + type.name();
        if (program.types.containsKey(type.superclass)) header += " extends " + type.superclass;
        if (program.types.containsKey(type.superinterface)) {
            header += (isInterface ? " extends " : " implements ") + type.superinterface;
        }
        return header;
    }

    private String declare(Member member) {
        String template = template(member);
        ExpressionWriter writer = new ExpressionWriter(program, type, template.contains("x0"));
        String body = member.kind() == Member.Kind.SINGLETON ? newSubtype(member) : writer.write(member.body());
        return "    " + template.replace("NAME", member.name()).replace("OWNER", type.name())
                .replace("WRITE", writer.writeAssignment(member.write())).replace("BODY", body) + "\n";
    }

    private String newSubtype(Member singleton) {
        List<Type> subtypes = new ArrayList<>(program.types.values());
        subtypes.removeIf(other -> other.layer() != type.layer() || !program.lineage(other).contains(type));
        return "new " + subtypes.get(singleton.body().number() % subtypes.size()).name() + "()";
    }

    private String template(Member member) {
        return switch (member.kind()) {
            case STATIC_METHOD -> "public static int NAME(int x0) { return BODY; }";
            case VIRTUAL_METHOD -> (type.kind == Type.Kind.INTERFACE ? "default" : "public")
                    + " int NAME(int x0) { return BODY; }";
            case EQUALS -> "@Override public boolean equals(Object other) { return Use.isEven(BODY); }";
            case CONSTANT, STATIC_FIELD -> "static final int NAME = BODY;";
            case STATIC_BLOCK -> "static int NAME;\n    static { NAME = BODY; }";
            case INSTANCE_FIELD -> "int NAME = BODY;";
            case ENUM_CONSTANT -> "NAME(BODY),";
            case SINGLETON -> SINGLETONS.get(member.rank());
            case SETTING -> "static int NAME = BODY;\n    static int NAME() { return NAME; }\n"
                    + "    static void NAME(int value) { NAME = value; }";
            case MAP_CACHE -> "private static final " + MAP + "static " + LOOK_UP;
            case INSTANCE_CACHE -> "private final " + MAP + LOOK_UP;
            case COMPUTING_CACHE -> "private static final " + MAP
                    + "static int NAME(int x) { return NAMEs.computeIfAbsent(x & 1, x0 -> BODY); }";
            case LAZY_VALUE -> "private static Integer NAME;\n"
                    + "    static int NAME() { if (NAME == null) NAME = BODY; return NAME; }";
            case TEST -> framework.test + " public void NAME() { WRITEUse.expect(" + member.expected() + ", BODY); }";
            case SET_UP -> "int NAME;\n    " + framework.setUp + " public void NAME() { NAME = BODY; }";
            case CLASS_SET_UP -> "static int NAME;\n    " + framework.classSetUp
                    + " public static void NAME() { NAME = BODY; }";
        };
    }
}
