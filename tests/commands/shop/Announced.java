package shop;

import org.junit.Before;
import org.junit.Rule;
import org.junit.rules.TestName;

/** Prints each test as it runs, so that br's account can be checked against another. */
public abstract class Announced {
    @Rule
    public final TestName name = new TestName();

    @Before
    public void announce() {
        System.out.println("\nran " + getClass().getName() + "#" + name.getMethodName());
    }
}
