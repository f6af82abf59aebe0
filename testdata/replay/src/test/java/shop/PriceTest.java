package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PriceTest {
    @Test public void gross() { assertEquals(120, Price.gross(100)); }
    @Test public void digits() { assertEquals(3, Price.digits(100)); }
}
