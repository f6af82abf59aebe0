package shop;

/** It runs only on behalf of an initialiser and a cache, so later tests never reach it. */
final class Parser {
    static int percent(String text) {
        return Integer.parseInt(text.replace("%", ""));
    }

    static int cents(String text) {
        return Integer.parseInt(text) * 100;
    }
}
