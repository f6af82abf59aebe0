package shop;

import static org.junit.Assert.assertEquals;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.Test;

/** Many threads at once load and run the project's classes, read inputs, and come and go. */
public class CrowdTest extends Announced {
    private static Object work(int turn) throws Exception {
        try (URLClassLoader fresh = new URLClassLoader(new URL[] {new File("classes").toURI().toURL()}, null)) {
            Thread passing = new Thread(() -> new File("absent-" + turn + System.getProperty("p" + turn)).exists());
            passing.start();
            java.lang.reflect.Method rate = fresh.loadClass("shop.Postage").getDeclaredMethod("rate");
            rate.setAccessible(true);
            passing.join();
            return rate.invoke(null);
        }
    }

    @Test
    public void jostles() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(32);
        List<Future<Object>> rates = new ArrayList<>();
        for (int turn = 0; turn < 1000; turn++) {
            int number = turn;
            rates.add(pool.submit(() -> work(number)));
        }
        pool.shutdown();
        for (Future<Object> rate : rates) assertEquals(8, rate.get().toString().trim().length());
    }
}
