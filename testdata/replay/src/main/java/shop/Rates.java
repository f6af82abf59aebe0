package shop;

import java.util.HashMap;
import java.util.Map;

public final class Rates {
    private static final int TAX = Parser.percent("20%");
    private static final Map<String, Integer> FEES = new HashMap<>();

    public static int tax() {
        return TAX;
    }

    public static int fee(String text) {
        Integer known = FEES.get(text);
        if (known == null) FEES.put(text, known = Parser.cents(text));
        return known;
    }
}
