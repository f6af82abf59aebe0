import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Makes one random edit to a program, in place. Each kind of edit returns its description, or null if it cannot. */
final class Editor {
    enum Effect { ANY, NONE, THROWS }

    record Edit(String description, Effect effect) {}

    private record Choice(int weight, Effect effect, Supplier<String> apply) {}

    private final Generator generator;
    private final Program program;

    Editor(Generator generator, Program program) {
        this.generator = generator;
        this.program = program;
    }

    Edit edit() {
        List<Choice> choices = List.of(
                new Choice(28, Effect.ANY, this::changeBody),
                new Choice(12, Effect.ANY, this::addMember),
                new Choice(8, Effect.ANY, this::overrideOrHide),
                new Choice(8, Effect.ANY, () -> removeMember(member -> member.kind() != Member.Kind.TEST)),
                new Choice(3, Effect.ANY, this::addOrRemoveType),
                new Choice(6, Effect.ANY, this::changeSupertypes),
                new Choice(2, Effect.ANY, this::changeAnnotation),
                new Choice(6, Effect.ANY, this::putTest),
                new Choice(2, Effect.ANY, () -> removeMember(member -> member.kind() == Member.Kind.TEST)),
                new Choice(4, Effect.ANY, this::changeWrite),
                new Choice(3, Effect.ANY, () -> changeInput("resource", program.resources)),
                new Choice(3, Effect.ANY, () -> changeInput("file", program.files)),
                new Choice(2, Effect.ANY, () -> changeInput("property", program.properties)),
                new Choice(3, Effect.THROWS, this::addFault),
                new Choice(3, Effect.NONE, this::changeLayout));
        List<Choice> weighted = new ArrayList<>();
        choices.forEach(choice -> weighted.addAll(Collections.nCopies(choice.weight, choice)));
        while (true) {
            Choice choice = generator.pick(weighted);
            String description = choice.apply.get();
            if (description != null) return new Edit(description, choice.effect);
        }
    }

    private Type anyType() {
        return generator.pick(List.copyOf(program.types.values()));
    }

    private Generator.Site anySite(Predicate<Member> wanted) {
        List<Generator.Site> sites = new ArrayList<>();
        for (Type type : program.types.values()) {
            type.members.values().stream().filter(wanted)
                    .forEach(member -> sites.add(new Generator.Site(program, type, member.kind(), member.rank())));
        }
        return generator.pick(sites);
    }

    private static Member memberAt(Generator.Site site) {
        return site.owner().members.get(site.kind().stem + site.rank());
    }

    private static String put(String verb, Type owner, Member member) {
        owner.put(member);
        return verb + " " + owner.name() + "." + member.name();
    }

    private String changeBody() {
        Generator.Site site = anySite(member -> member.kind() != Member.Kind.TEST);
        if (site == null) return null;
        return put("change", site.owner(), memberAt(site).withBody(generator.mutate(site, memberAt(site).body())));
    }

    private String addFault() {
        Generator.Site site = anySite(member -> member.kind() != Member.Kind.TEST);
        if (site == null || !Generator.takesCode(site)) return null;
        return put("throw from", site.owner(), memberAt(site).withBody(Expression.of(Expression.Form.FAULT, 0)));
    }

    private String addMember() {
        Type type = anyType();
        Member member = generator.member(program, type, generator.pick(type.kind.memberKinds));
        return type.members.containsKey(member.name()) ? null : put("add", type, member);
    }

    private String overrideOrHide() {
        Type type = anyType();
        Member inherited = generator.pick(List.copyOf(generator.pick(program.lineage(type)).members.values()));
        if (inherited == null || type.members.containsKey(inherited.name())) return null;
        if (!type.kind.memberKinds.contains(inherited.kind())) return null;
        return put("override or hide with", type,
                generator.member(new Generator.Site(program, type, inherited.kind(), inherited.rank())));
    }

    private String removeMember(Predicate<Member> wanted) {
        Generator.Site site = anySite(wanted);
        if (site == null) return null;
        return "remove " + site.owner().name() + "." + site.owner().members.remove(memberAt(site).name()).name();
    }

    private String addOrRemoveType() {
        Type.Kind kind = anyType().kind;
        Type type = new Type(kind, generator.below(kind.slots));
        if (!program.types.containsKey(type.name())) {
            generator.addType(program, type);
            return "add " + type.name();
        }
        if (generator.chance(70) || program.testClasses().equals(List.of("p." + type.name()))) return null;
        return "remove " + program.types.remove(type.name()).name();
    }

    private String changeSupertypes() {
        Type type = anyType();
        String before = type.superclass + type.superinterface;
        generator.chooseSupertypes(type);
        return before.equals(type.superclass + type.superinterface) ? null : "change the supertypes of " + type.name();
    }

    private String changeAnnotation() {
        Type type = anyType();
        type.annotation = type.annotation != 0 && generator.chance(30) ? 0 : 1 + generator.number();
        return "change the annotation of " + type.name();
    }

    private String putTest() {
        Type type = anyType();
        if (type.kind != Type.Kind.TEST) return null;
        return put("add or rewrite", type, generator.member(program, type, Member.Kind.TEST));
    }

    private String changeWrite() {
        boolean hasWrite = generator.chance(65);
        Generator.Site site = anySite(member -> member.kind() == Member.Kind.TEST && (member.write() != null) == hasWrite);
        if (site == null) return null;
        Expression write = hasWrite && generator.chance(50) ? null : generator.write(site);
        return put("change what is set by", site.owner(), memberAt(site).withWrite(write));
    }

    private String changeInput(String kind, Map<String, String> inputs) {
        String name = Program.inputName(generator.number());
        if (generator.chance(30) && inputs.remove(name) != null) return "remove the " + kind + " " + name;
        inputs.put(name, "v" + generator.number());
        return "write the " + kind + " " + name;
    }

    private String changeLayout() {
        Type type = anyType();
        type.layout++;
        return "move the lines of " + type.name();
    }
}
