package shop;

final class Price {
    private Price() {}

    static String currency() {
        return "euro";
    }
}
