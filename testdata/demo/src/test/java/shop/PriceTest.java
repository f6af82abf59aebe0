package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class PriceTest {
    @Test
    void addsTax() {
        assertEquals(1200, Price.withTax(1000));
    }

    @Test
    void roundsTaxDown() {
        assertEquals(1, Price.withTax(1));
    }

    @Test
    void takesOffDiscount() {
        assertEquals(900, Price.discounted(1000, 10));
    }
}
