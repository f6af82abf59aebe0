/**
 * A member of a generated type. Its kind and rank make its name, so namesakes override or hide each other.
 * Only a test has an expected value, and may begin with {@code write}, which gives a setting a value.
 */
record Member(Kind kind, int rank, Expression body, Expression write, int expected) {
    enum Kind {
        STATIC_METHOD("run"), VIRTUAL_METHOD("call"), EQUALS("equals"),
        CONSTANT("CONSTANT"), STATIC_FIELD("FIELD"), STATIC_BLOCK("block"), INSTANCE_FIELD("field"),
        ENUM_CONSTANT("VALUE"), SINGLETON("shared"), SETTING("setting"),
        MAP_CACHE("cached"), COMPUTING_CACHE("computed"), LAZY_VALUE("lazy"), INSTANCE_CACHE("memo"),
        TEST("test"), SET_UP("before"), CLASS_SET_UP("beforeClass");

        final String stem;

        Kind(String stem) {
            this.stem = stem;
        }

        boolean initialises() {
            return this == STATIC_FIELD || this == STATIC_BLOCK || this == INSTANCE_FIELD || this == ENUM_CONSTANT;
        }

        boolean hasThis() {
            return this == VIRTUAL_METHOD || this == INSTANCE_CACHE || this == TEST;
        }

        int ranks() {
            return this == TEST ? 10 : this == EQUALS || this == SETTING ? 1 : 3;
        }
    }

    String name() {
        return kind.stem + rank;
    }

    Member withBody(Expression changed) {
        return new Member(kind, rank, changed, write, expected);
    }

    Member withWrite(Expression changed) {
        return new Member(kind, rank, body, changed, expected);
    }

    Member expecting(int value) {
        return new Member(kind, rank, body, write, value);
    }
}
