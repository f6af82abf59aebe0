import java.util.List;

/** Spells the expressions of one member. The argument in scope is x0, and x1 and so on inside lambdas. */
final class ExpressionWriter {
    private final Program program;
    private final Type owner;
    private final boolean hasArgument;

    ExpressionWriter(Program program, Type owner, boolean hasArgument) {
        this.program = program;
        this.owner = owner;
        this.hasArgument = hasArgument;
    }

    String write(Expression expression) {
        return write(expression, 0);
    }

    /** A statement that gives a setting its value, or nothing if the setting is gone. */
    String writeAssignment(Expression write) {
        if (write == null || program.resolve(program.types.get(write.type()), write.member()) == null) return "";
        String pattern = write.number() % 4 == 0 ? "%s.%s = %s; " : "%s.%s(%s); ";
        return pattern.formatted(write.type(), write.member(), write(write.operands().get(0)));
    }

    private String write(Expression e, int depth) {
        String first = e.operands().isEmpty() ? null : write(e.operands().get(0), depth);
        String inner = "x" + (depth + 1);
        String input = Program.inputName(e.number());
        Type target = program.types.get(e.type());
        return switch (e.form()) {
            case LITERAL -> Integer.toString(e.number());
            case ARGUMENT -> depth > 0 || hasArgument ? "x" + depth : Integer.toString(e.number());
            case SUM -> "(%s * 31 + %s)".formatted(first, write(e.operands().get(1), depth));
            case BRANCH -> "(Use.isEven(%s) ? %s : %s)"
                    .formatted(first, write(e.operands().get(1), depth), write(e.operands().get(2), depth));
            case LAMBDA -> "Use.apply(%s, %s -> %2$s + %s)"
                    .formatted(first, inner, write(e.operands().get(1), depth + 1));
            case ANONYMOUS -> "Use.apply(%s, new Use.Step() { public int on(int %s) { return %2$s + %s; } })"
                    .formatted(first, inner, write(e.operands().get(1), depth + 1));
            case FAULT -> "Use.fault()";
            case MEMBER -> use(target, e, first, false);
            case OWN_MEMBER -> use(owner, e, first, true);
            case SUPER_CALL -> program.resolve(program.types.get(owner.superclass), e.member()) == null ? first
                    : "%s.super.%s(%s)".formatted(owner.name(), e.member(), first);
            case REFLECTIVE_CALL -> "Use.invoke(\"%s\", \"%s\", %s)".formatted(e.type(), e.member(), first);
            case INSTANCE_OF -> target == null || !program.types.containsKey(e.member()) ? "0"
                    : "((Object) %s instanceof %s ? 1 : 2)".formatted(instance(target, e.number()), e.member());
            case SHAPE -> target == null ? "0" : "Use.%s(%s.class)"
                    .formatted(List.of("methods", "fields", "annotation", "supertypes").get(e.number() % 4), e.type());
            case FOR_NAME -> "Use.exists(\"%s\")".formatted(e.type());
            case RESOURCE -> "Use.resource(\"%s\")".formatted(input);
            case FILE -> "Use.%s(\"%s\")"
                    .formatted(List.of("stream", "path", "isFile").get(e.number() / Program.INPUT_NAMES % 3), input);
            case LISTING -> "Use.listing()";
            case PROPERTY -> "Use.property(\"%s\")".formatted(input);
        };
    }

    private String use(Type target, Expression e, String argument, boolean isOwn) {
        Member member = program.resolve(target, e.member());
        if (target == null || (member == null && !e.member().startsWith(Member.Kind.EQUALS.stem))) return argument;
        String qualified = target.name() + "." + e.member();
        String object = isOwn ? owner.name() + ".this" : instance(target, e.number());
        return switch (member == null ? Member.Kind.EQUALS : member.kind()) {
            case EQUALS -> "(java.util.Objects.equals(%s, \"\") ? 3 : 4)".formatted(object);
            case CONSTANT, STATIC_FIELD, STATIC_BLOCK, CLASS_SET_UP -> qualified;
            case INSTANCE_FIELD, SET_UP -> object + "." + e.member();
            case SETTING -> e.number() % 4 == 0 ? qualified : qualified + "()";
            case LAZY_VALUE -> qualified + "()";
            case STATIC_METHOD, MAP_CACHE, COMPUTING_CACHE -> call(target.name(), e, argument);
            case VIRTUAL_METHOD, INSTANCE_CACHE -> call(isOwn ? object : widened(target, e, object), e, argument);
            case ENUM_CONSTANT -> useOfEnum(target, e, argument);
            case SINGLETON, TEST -> throw new IllegalArgumentException(qualified + " has no value");
        };
    }

    private static String call(String receiver, Expression e, String argument) {
        return e.number() % 7 == 0 ? "Use.apply(%s, %s::%s)".formatted(argument, receiver, e.member())
                : "%s.%s(%s)".formatted(receiver, e.member(), argument);
    }

    /** Half of all calls go through the highest supertype that has the method. */
    private String widened(Type target, Expression e, String object) {
        Type highest = target;
        for (Type ancestor : program.lineage(target)) {
            if (ancestor.members.containsKey(e.member())) highest = ancestor;
        }
        return e.number() % 2 == 0 ? object : "((%s) %s)".formatted(highest.name(), object);
    }

    private static String useOfEnum(Type target, Expression e, String argument) {
        String pattern = List.of("%s.%s.weight", "%s.%s.ordinal()", "%s.values().length", "%s.valueOf(\"%s\").weight",
                "(switch (Use.choose(%s.values(), %3$s)) { case %2$s -> 5; case FIRST -> 6; default -> 7; })")
                .get(e.number() % 5);
        return pattern.formatted(target.name(), e.member(), argument);
    }

    /** A shared instance if the type has one, most of the time, or else a new one. */
    private static String instance(Type type, int number) {
        if (type.kind == Type.Kind.ENUM) return type.name() + ".FIRST";
        if (type.kind == Type.Kind.INTERFACE) return "new " + type.name() + "() {}";
        List<Member> shared = type.membersOf(Member.Kind.SINGLETON);
        if (shared.isEmpty() || number % 5 == 0) return "new " + type.name() + "()";
        return type.name() + "." + shared.get(number / 5 % shared.size()).name() + "()";
    }
}
