package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class ShopTest extends Announced {
    @Test
    public void postage() {
        assertEquals(8, Postage.rate().trim().length());
    }

    @Test
    public void price() {
        assertEquals(4, Price.currency().length());
    }
}
