package shop;

public final class Price {
    public static int gross(int net) {
        return net + net / 5;
    }

    public static int digits(int amount) {
        int count = 0;
        for (; amount > 0; amount /= 10) count++;
        return count;
    }
}
