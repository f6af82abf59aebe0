package frameworks;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.suite.api.SelectClasses;
import org.junit.platform.suite.api.Suite;

/** What Jupiter takes for a test, and what only looks like one. */
class Jupiter {
    @Retention(RetentionPolicy.RUNTIME)
    @Test
    @interface Fast {}

    @Retention(RetentionPolicy.RUNTIME)
    @Fast
    @interface Faster {}

    interface Contract {
        @Test
        default void fromAnInterface() {}

        @Test
        default void hiddenByASubinterface() {}
    }

    interface LooserContract extends Contract {
        @Override
        default void hiddenByASubinterface() {}
    }

    abstract static class Base {
        @Test
        void inherited() {}

        @Test
        void hiddenByAnOverride() {}

        @Nested
        class InheritedNest {
            @Test
            void inAnInheritedNest() {}
        }
    }

    static class Derived extends Base implements Contract, LooserContract {
        @Override
        void hiddenByAnOverride() {}
    }

    abstract static class Unused {
        @Nested
        class NeverRuns {
            @Test
            void noOuterInstance() {}
        }
    }

    @Nested
    class Inner {
        @Nested
        class Innermost {
            @Test
            void deep() {}
        }
    }

    class NotNested {
        @Test
        void neverRuns() {}
    }

    @Suite
    @SelectClasses(Derived.class)
    static class All {}

    @BeforeEach
    void prepare() {}

    @Test
    void plain() {
        new Object() {
            @Test
            void inAnAnonymousClass() {}
        };
    }

    @Faster
    void composedTwice() {}

    @Disabled
    @RepeatedTest(2)
    void disabled() {}

    @ParameterizedTest
    @ValueSource(ints = 1)
    void plain(int overloaded) {}

    @TestFactory
    Stream<DynamicTest> factory() {
        return Stream.empty();
    }

    @Test
    private void isPrivate() {}

    @Test
    static void isStatic() {}

    @Test
    int hasAResult() {
        return 0;
    }
}
