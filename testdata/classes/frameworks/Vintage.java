package frameworks;

import junit.framework.TestCase;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.JUnit4;
import org.junit.runners.Suite;

/** JUnit 3 and 4. */
public class Vintage {
    public abstract static class Base {
        @Test
        public void survivesAnOverride() {}
    }

    public static class Four extends Base {
        @Override
        public void survivesAnOverride() {}

        @Test
        public void annotated() {}

        public void testOnlyByName() {}
    }

    static class NotPublic {
        @Test
        public void neverRuns() {}
    }

    public static class Three extends TestCase {
        public void testByName() {}

        public void helper() {}

        @Test
        public void annotatedInVain() {}
    }

    @RunWith(JUnit4.class)
    public static class Migrated extends Three {}

    @RunWith(Suite.class)
    @Suite.SuiteClasses(Four.class)
    public static class All {}
}
