package shop;

public final class Cart {
    private int cents;

    public Cart add(int itemCents) {
        cents += itemCents;
        return this;
    }

    public Cart redeemCoupon(int percent) {
        cents = Price.discounted(cents, percent);
        return this;
    }

    public int total() {
        return cents == 0 ? 0 : Price.withTax(cents) + Postage.forOrderOf(cents);
    }
}
