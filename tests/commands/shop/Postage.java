package shop;

final class Postage {
    private Postage() {}

    static String rate() {
        return "flat fee";
    }
}
