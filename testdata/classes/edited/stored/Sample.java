/** format-1.index holds what br 0.1.0 recorded of this class, so it must stay as it is. */
public class Sample {
    private static final int[] SIZES = {1, 2};
    private static final java.util.regex.Pattern WORD = java.util.regex.Pattern.compile("a");

    public static int size() {
        return SIZES.length + WORD.flags();
    }
}
