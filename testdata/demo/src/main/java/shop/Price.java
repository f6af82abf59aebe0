package shop;

/** Amounts are in cents. */
public final class Price {
    private Price() {}

    public static int withTax(int cents) {
        return cents * 120 / 100;
    }

    public static int discounted(int cents, int percent) {
        return cents * (100 - percent) / 100;
    }
}
