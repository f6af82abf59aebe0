package blastradius.runner;

/** Runs what an order selects, and tells the order when each test or container starts and ends. */
interface Framework {
    void run(Order order) throws ReflectiveOperationException;

    /** After the fork's last order. */
    default void close() {}
}
