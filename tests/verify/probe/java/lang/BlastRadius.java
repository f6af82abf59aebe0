package java.lang;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Stands in for the agent's probe class, and keeps a list of the calls that it gets. */
public final class BlastRadius {
    /** Each is the method's name, then its arguments. */
    public static final List<Object[]> CALLS = new ArrayList<>();
    public static UnaryOperator<Object> answer = UnaryOperator.identity();

    private BlastRadius() {}

    public static void hit(int probe) {
        CALLS.add(new Object[] {"hit", probe});
    }

    public static void enter(int hook, Object first, Object second, int number) {
        CALLS.add(new Object[] {"enter", hook, first, second, number});
    }

    public static Object leave(Object result, int hook) {
        CALLS.add(new Object[] {"leave", hook, result});
        return answer.apply(result);
    }

    public static void unwind(int hook) {
        CALLS.add(new Object[] {"unwind", hook});
    }
}
