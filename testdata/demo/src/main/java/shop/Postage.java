package shop;

public final class Postage {
    private Postage() {}

    public static int forOrderOf(int cents) {
        return cents >= 5000 ? 0 : 300;
    }
}
