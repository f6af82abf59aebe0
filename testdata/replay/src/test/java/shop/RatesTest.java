package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class RatesTest {
    @Test public void tax() { assertEquals(20, Rates.tax()); }
    @Test public void taxAgain() { assertEquals(20, Rates.tax()); }
    @Test public void fee() { assertEquals(300, Rates.fee("3")); }
    @Test public void feeAgain() { assertEquals(300, Rates.fee("3")); }
}
