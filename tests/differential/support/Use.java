package p;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Member;
import java.nio.file.Files;
import java.util.Arrays;

/** Part of every generated program: turns inputs and reflection into ints. It keeps no state. */
final class Use {
    private static final int ABSENT = -1;

    interface Step {
        int on(int x);
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Mark {
        int value();
    }

    private Use() {}

    static void expect(int expected, int actual) {
        if (expected != actual) throw new AssertionError("got ".concat(Integer.toString(actual)));
    }

    static int fault() {
        throw new IllegalStateException();
    }

    static boolean isEven(int x) {
        return x % 2 == 0;
    }

    static int apply(int x, Step step) {
        return step.on(x);
    }

    static <T> T choose(T[] values, int x) {
        return values[Math.floorMod(x, values.length)];
    }

    static int methods(Class<?> type) {
        return names(type.getDeclaredMethods());
    }

    static int fields(Class<?> type) {
        return names(type.getDeclaredFields());
    }

    private static int names(Member[] members) {
        int sum = 0;
        for (Member member : members) sum += member.isSynthetic() ? 0 : member.getName().hashCode();
        return sum;
    }

    static int annotation(Class<?> type) {
        Mark mark = type.getAnnotation(Mark.class);
        return mark == null ? ABSENT : mark.value();
    }

    static int supertypes(Class<?> type) {
        return String.valueOf(type.getSuperclass()).concat(Arrays.toString(type.getInterfaces())).hashCode();
    }

    static int exists(String name) {
        try {
            return supertypes(Class.forName("p.".concat(name)));
        } catch (ClassNotFoundException e) {
            return ABSENT;
        }
    }

    static int invoke(String name, String method, int x) {
        try {
            Class<?> type = Class.forName("p.".concat(name));
            return (Integer) type.getMethod(method, int.class).invoke(type.getConstructor().newInstance(), x);
        } catch (ClassNotFoundException | NoSuchMethodException e) {
            return ABSENT;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static int resource(String name) {
        try (InputStream in = Use.class.getResourceAsStream("/inputs/".concat(name))) {
            return in == null ? ABSENT : Arrays.hashCode(in.readAllBytes());
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    static int stream(String name) {
        try (InputStream in = new FileInputStream(new File(folder(), name))) {
            return Arrays.hashCode(in.readAllBytes());
        } catch (IOException e) {
            return ABSENT;
        }
    }

    static int path(String name) {
        try {
            return Arrays.hashCode(Files.readAllBytes(folder().toPath().resolve(name)));
        } catch (IOException e) {
            return ABSENT;
        }
    }

    static int isFile(String name) {
        return new File(folder(), name).isFile() ? 1 : ABSENT;
    }

    static int listing() {
        String[] names = folder().list();
        Arrays.sort(names);
        return Arrays.hashCode(names);
    }

    static int property(String name) {
        return System.getProperty(name, "").hashCode();
    }

    private static File folder() {
        return new File(System.getProperty("data.folder"));
    }
}
