import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Makes random programs and random parts for them. */
final class Generator {
    private static final int DEPTH = 2;
    private static final List<Expression.Form> BRANCHES = List.of(Expression.Form.SUM, Expression.Form.SUM,
            Expression.Form.SUM, Expression.Form.BRANCH, Expression.Form.LAMBDA, Expression.Form.ANONYMOUS);
    private static final List<Expression.Form> INPUTS = List.of(Expression.Form.RESOURCE, Expression.Form.RESOURCE,
            Expression.Form.FILE, Expression.Form.FILE, Expression.Form.LISTING, Expression.Form.PROPERTY);
    private static final List<Expression.Form> QUESTIONS =
            List.of(Expression.Form.INSTANCE_OF, Expression.Form.SHAPE, Expression.Form.FOR_NAME);

    /** Where an expression stands, which decides what it may use. */
    record Site(Program program, Type owner, Member.Kind kind, int rank) {}

    private final Random random;

    Generator(Random random) {
        this.random = random;
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    int number() {
        return below(1000);
    }

    boolean chance(int percent) {
        return below(100) < percent;
    }

    /** Null if there is none. */
    <T> T pick(List<T> choices) {
        return choices.isEmpty() ? null : choices.get(below(choices.size()));
    }

    Program program() {
        Program program = new Program();
        for (int layer = 0; layer <= Type.LAYERS; layer++) {
            for (Type.Kind kind : List.of(Type.Kind.INTERFACE, Type.Kind.ENUM, Type.Kind.CLASS, Type.Kind.TEST)) {
                for (int slot = 0; slot < kind.slots; slot++) {
                    Type type = new Type(kind, slot);
                    if (type.layer() == layer && (kind == Type.Kind.TEST || chance(85))) addType(program, type);
                }
            }
        }
        for (var inputs : List.of(program.resources, program.files, program.properties)) {
            for (int i = 0; i < Program.INPUT_NAMES; i++) inputs.put(Program.inputName(number()), "v" + number());
        }
        return program;
    }

    void addType(Program program, Type type) {
        program.types.put(type.name(), type);
        chooseSupertypes(type);
        int count = type.kind == Type.Kind.CLASS ? 7 : type.kind == Type.Kind.TEST ? below(3) : 3;
        for (int i = 0; i < count; i++) type.put(member(program, type, pick(type.kind.memberKinds)));
        if (type.kind != Type.Kind.TEST) return;
        for (int i = 0; i < Member.Kind.TEST.ranks() * 2; i++) type.put(member(program, type, Member.Kind.TEST));
    }

    void chooseSupertypes(Type type) {
        if (type.kind == Type.Kind.TEST) return;
        boolean extendsClass = type.kind == Type.Kind.CLASS && type.slot > 0 && chance(60);
        type.superclass = extendsClass ? Type.Kind.CLASS.stem + below(type.slot) : "";
        int interfaces = type.kind == Type.Kind.INTERFACE ? type.slot : type.layer() + 1;
        type.superinterface = interfaces > 0 && chance(50) ? Type.Kind.INTERFACE.stem + below(interfaces) : "";
    }

    Member member(Program program, Type owner, Member.Kind kind) {
        return member(new Site(program, owner, kind, below(kind.ranks())));
    }

    Member member(Site site) {
        boolean writes = site.kind == Member.Kind.TEST && chance(15);
        return new Member(site.kind, site.rank, expression(site, DEPTH), writes ? write(site) : null, 0);
    }

    /** Null if the program has no setting. The value reads no setting, as it is made where none may be read. */
    Expression write(Site site) {
        List<Type> owners = new ArrayList<>(site.program.types.values());
        owners.removeIf(type -> type.membersOf(Member.Kind.SETTING).isEmpty());
        Type owner = pick(owners);
        if (owner == null) return null;
        Expression value = expression(new Site(site.program, site.owner, Member.Kind.STATIC_METHOD, 0), 1);
        String name = pick(owner.membersOf(Member.Kind.SETTING)).name();
        return new Expression(Expression.Form.MEMBER, owner.name(), name, number(), List.of(value));
    }

    /** Replaces one part of the expression, or all of it. */
    Expression mutate(Site site, Expression old) {
        if (old.operands().isEmpty() || chance(25)) {
            return chance(50) && takesCode(site) ? Expression.of(Expression.Form.SUM, 0, old, expression(site, 0))
                    : expression(site, 1);
        }
        int index = below(old.operands().size());
        return old.withOperand(index, mutate(site, old.operands().get(index)));
    }

    static boolean takesCode(Site site) {
        return site.kind != Member.Kind.CONSTANT && site.kind != Member.Kind.SINGLETON
                && site.kind != Member.Kind.SETTING;
    }

    private Expression expression(Site site, int depth) {
        if (!takesCode(site)) return Expression.of(Expression.Form.LITERAL, number());
        if (depth > 0 && chance(35 * depth)) {
            Expression.Form form = pick(BRANCHES);
            Expression[] operands = new Expression[form.arity];
            for (int i = 0; i < operands.length; i++) operands[i] = expression(site, depth - 1);
            return Expression.of(form, number(), operands);
        }
        Expression use = chance(site.kind == Member.Kind.TEST ? 85 : 45) ? use(site) : null;
        return use != null ? use : chance(15) ? Expression.of(pick(INPUTS), number()) : plain();
    }

    private Expression plain() {
        return Expression.of(chance(50) ? Expression.Form.ARGUMENT : Expression.Form.LITERAL, number());
    }

    /** A use of another type or member, or null if the draw finds none. */
    private Expression use(Site site) {
        if (site.kind == Member.Kind.VIRTUAL_METHOD && chance(15)) {
            return new Expression(Expression.Form.SUPER_CALL, "", site.kind.stem + site.rank, 0, List.of(plain()));
        }
        if (site.kind.hasThis() && chance(site.kind == Member.Kind.TEST ? 15 : 45)) {
            return useOfMember(site, Expression.Form.OWN_MEMBER, site.owner);
        }
        List<Type> targets = new ArrayList<>(site.program.types.values());
        int highest = site.owner.layer() - (site.kind.initialises() ? 1 : 0);
        targets.removeIf(type -> type.kind == Type.Kind.TEST || type.layer() > highest);
        Type target = pick(targets);
        if (target == null) return null;
        if (chance(12)) return new Expression(pick(QUESTIONS), target.name(), pick(targets).name(), number(), List.of());
        return useOfMember(site, chance(8) ? Expression.Form.REFLECTIVE_CALL : Expression.Form.MEMBER, target);
    }

    private Expression useOfMember(Site site, Expression.Form form, Type target) {
        List<Member> members = new ArrayList<>();
        site.program.lineage(target).forEach(ancestor -> members.addAll(ancestor.members.values()));
        members.removeIf(member -> !mayUse(site, target, member));
        if (form == Expression.Form.REFLECTIVE_CALL) {
            members.removeIf(member -> target.kind != Type.Kind.CLASS
                    || (member.kind() != Member.Kind.STATIC_METHOD && member.kind() != Member.Kind.VIRTUAL_METHOD));
        }
        Member member = pick(members);
        return member == null ? null : new Expression(form, target.name(), member.name(), number(), List.of(plain()));
    }

    private static boolean mayUse(Site site, Type target, Member member) {
        if (member.kind() == Member.Kind.TEST || member.kind() == Member.Kind.SINGLETON) return false;
        if (site.kind == Member.Kind.TEST) return true;
        // A cache or initialiser that read a setting would keep whichever value it met first.
        if (member.kind() == Member.Kind.SETTING) return false;
        return target.layer() < site.owner.layer() || member.rank() < site.rank || member.kind().initialises();
    }
}
