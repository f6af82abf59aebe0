package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class PostageTest {
    @Test
    void chargesSmallOrders() {
        assertEquals(300, Postage.forOrderOf(4999));
    }

    @Test
    void sendsLargeOrdersFree() {
        assertEquals(0, Postage.forOrderOf(5000));
    }
}
