package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class CartTest {
    @Test
    void costsNothingWhenEmpty() {
        assertEquals(0, new Cart().total());
    }

    @Test
    void addsTaxAndPostage() {
        assertEquals(2100, new Cart().add(1000).add(500).total());
    }

    @Test
    void appliesCouponBeforeTax() {
        assertEquals(900, new Cart().add(1000).redeemCoupon(50).total());
    }
}
