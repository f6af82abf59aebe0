package frameworks;

import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** TestNG. */
public class NextGeneration {
    @Test
    public static class Whole {
        public void byItsClass() {}

        @BeforeMethod
        public void prepare() {}

        @DataProvider
        public Object[][] rows() {
            return new Object[0][];
        }

        void notPublic() {}
    }

    public static class Heir extends Whole {
        public void byItsSuperclass() {}
    }

    @Test
    public void annotated() {}

    public void helper() {}
}
