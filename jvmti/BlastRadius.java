package java.lang;

/** What rewritten code calls. It lives in java.lang, which every class loader can see. */
public final class BlastRadius {
    private static final byte[] HITS = new byte[size()];
    private static final String[] UNWATCHED = new String[512];
    private static final Object FIRST_PROPERTIES = System.getProperties();

    static {
        // Linking a native method runs Java code, which must not happen inside a hook.
        enter(-1, null, null, 0);
        leave(null, -1);
        unwind(-1);
        isWatched(null);
    }

    private BlastRadius() {}

    /** Looks before it stores, so that threads share the cache line instead of fighting over it. */
    public static void hit(int probe) {
        if (HITS[probe] == 0) {
            HITS[probe] = 1;
        }
    }

    /** Spares every table but the system's properties the cost of a native call. */
    @SuppressWarnings({"deprecation", "removal"})
    public static void enterTable(int hook, Object table, Object key, int number) {
        if (table == FIRST_PROPERTIES || System.getSecurityManager() == null && table == System.getProperties()) {
            if (key instanceof String) {
                enter(hook, key, null, number);
            }
        }
    }

    /** Likewise for reflection on any class that is not the project's. Names are kept, so that classes can unload. */
    public static void enterClass(int hook, Object type, Object second, int number) {
        Class<?> target = (Class<?>) type;
        if (target.getClassLoader() == null) {
            return;
        }
        String name = target.getName();
        int slot = name.hashCode() & (UNWATCHED.length - 1);
        if (UNWATCHED[slot] == name) {
            return;
        }
        if (isWatched(name)) {
            enter(hook, name, second, number);
        } else {
            UNWATCHED[slot] = name;
        }
    }

    private static native boolean isWatched(String className);

    public static native void enter(int hook, Object first, Object second, int number);

    public static native Object leave(Object result, int hook);

    public static native void unwind(int hook);

    private static native int size();
}
