import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/**
 * A generated type. Code uses lower layers freely and its own only at a lower rank, and initialisers use lower layers
 * alone. So every program ends, and no value depends on which class is initialised first.
 */
final class Type {
    enum Kind {
        CLASS("C", 9, Member.Kind.STATIC_METHOD, Member.Kind.VIRTUAL_METHOD, Member.Kind.VIRTUAL_METHOD,
                Member.Kind.VIRTUAL_METHOD, Member.Kind.EQUALS, Member.Kind.CONSTANT, Member.Kind.STATIC_FIELD,
                Member.Kind.STATIC_BLOCK, Member.Kind.INSTANCE_FIELD, Member.Kind.SINGLETON, Member.Kind.SINGLETON,
                Member.Kind.SETTING, Member.Kind.MAP_CACHE, Member.Kind.COMPUTING_CACHE, Member.Kind.LAZY_VALUE,
                Member.Kind.INSTANCE_CACHE),
        INTERFACE("I", 3, Member.Kind.VIRTUAL_METHOD, Member.Kind.VIRTUAL_METHOD, Member.Kind.STATIC_FIELD),
        ENUM("E", 3, Member.Kind.ENUM_CONSTANT, Member.Kind.ENUM_CONSTANT, Member.Kind.VIRTUAL_METHOD,
                Member.Kind.INSTANCE_CACHE),
        TEST("T", 4, Member.Kind.STATIC_METHOD, Member.Kind.STATIC_FIELD, Member.Kind.SET_UP, Member.Kind.CLASS_SET_UP);

        final String stem;
        final int slots;
        /** A kind that is listed twice is twice as likely. */
        final List<Member.Kind> memberKinds;

        Kind(String stem, int slots, Member.Kind... memberKinds) {
            this.stem = stem;
            this.slots = slots;
            this.memberKinds = List.of(memberKinds);
        }
    }

    static final int LAYERS = 3;

    final Kind kind;
    final int slot;
    final TreeMap<String, Member> members = new TreeMap<>();
    String superclass = "";
    String superinterface = "";
    int annotation;
    /** Comments and the order of methods, which change no behaviour. */
    int layout;

    Type(Kind kind, int slot) {
        this.kind = kind;
        this.slot = slot;
    }

    String name() {
        return kind.stem + slot;
    }

    int layer() {
        return kind == Kind.TEST ? LAYERS : slot * LAYERS / kind.slots;
    }

    void put(Member member) {
        members.put(member.name(), member);
    }

    List<Member> membersOf(Member.Kind wanted) {
        List<Member> found = new ArrayList<>(members.values());
        found.removeIf(member -> member.kind() != wanted);
        return found;
    }

    Type copy() {
        Type copy = new Type(kind, slot);
        copy.members.putAll(members);
        copy.superclass = superclass;
        copy.superinterface = superinterface;
        copy.annotation = annotation;
        copy.layout = layout;
        return copy;
    }
}
