package sample;

import java.io.IOException;
import java.io.StringReader;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;

/** Code with every kind of offset that the rewriter must move. Each public static method takes one int. */
public class Subject {
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Marked {
        String[] value() default {};
    }

    interface Shape {
        default int corners() {
            return 4;
        }
    }

    private static int counter;
    private final String label;

    Subject(String label) {
        this.label = label;
    }

    public static int loopsToItsStart(int n) {
        while (n > 3) n -= 2;
        return n;
    }

    public static int jumpsToAReturn(int n) {
        return n > 1 ? 10 : 20;
    }

    public static String switches(int n) {
        switch (n) {
            case 0: return "none";
            case 1: return "one";
            case 2: break;
            default: n++;
        }
        switch (n * 1000) {
            case 2000: return "pair";
            case 8000: return null;
            default: return "many";
        }
    }

    public static String branchesInsideNew(int n) {
        StringBuilder first = new StringBuilder(n > 1 ? "high" : "low");
        if (n == 0) return "early";
        return new Subject(n > 2 ? first.toString() : "short").label;
    }

    public static long catches(int n) {
        counter = 0;
        try {
            return 100L / n + new int[] {1, 2}[n];
        } catch (ArithmeticException e) {
            return -1;
        } finally {
            counter++;
        }
    }

    public static double throwsFromBelow(int n) {
        return 0.5 * divide(n);
    }

    private static int divide(int n) {
        return 12 / n;
    }

    public static void locks(int n) {
        synchronized (Subject.class) {
            if (n == 1) return;
            if (n == 2) throw new IllegalStateException("locked");
        }
    }

    public static int[] annotatesTypes(int n) throws IOException {
        if (n == 0) return null;
        @Marked({"a", "b"}) List<@Marked String> names = new @Marked ArrayList<>();
        Object any = n > 1 ? names : "text";
        if (any instanceof @Marked String) return new int[] {((@Marked String) any).length()};
        try (@Marked StringReader reader = new StringReader("x")) {
            return new int[] {reader.read(), names.get(n).length()};
        } catch (@Marked IndexOutOfBoundsException e) {
            return new int[0];
        }
    }

    public static int callsALambda(int n) {
        ToIntFunction<Shape> corners = Shape::corners;
        IntSupplier sum = () -> n + corners.applyAsInt(new Shape() {});
        return sum.getAsInt();
    }

    public static float passesArguments(int n) {
        return new Subject("owner").takes(7L, 0.5, (short) n, "text");
    }

    private float takes(long wide, double wider, short number, String text) {
        return (float) (wide + wider) + number + text.length();
    }

    @Override
    public String toString() {
        return label;
    }
}
