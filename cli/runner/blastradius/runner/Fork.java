package blastradius.runner;

import blastradius.glue.Message;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Asks {@code br} for work until it is told to exit. docs/runner.md has the messages. */
public final class Fork implements Runnable {
    @Override
    public void run() {
        Events events = null;
        try (InputStream orders = new BufferedInputStream(new FileInputStream("/dev/fd/3"))) {
            events = new Events();
            serve(orders, events);
        } catch (Throwable fatal) { // frameworks let an OutOfMemoryError through
            try {
                if (events != null) events.fatal(fatal);
                else fatal.printStackTrace();
            } finally {
                Runtime.getRuntime().halt(1);
            }
        }
        System.exit(0);
    }

    private static void serve(InputStream orders, Events events) throws IOException, ReflectiveOperationException {
        Message setUp = Message.read(orders);
        for (String pair : setUp.values("property")) {
            String[] parts = pair.split("=", 2);
            System.setProperty(parts[0], parts[1]);
        }
        Task task = new Task(setUp);
        Framework platform = null;
        events.ready();
        for (Message message = Message.read(orders); !message.value("order").equals("exit"); message = Message.read(orders)) {
            if (message.value("order").equals("wait")) continue;
            Order order = new Order(message, task, events);
            switch (message.value("framework")) {
                case "platform":
                    if (platform == null) platform = new PlatformRun();
                    platform.run(order);
                    break;
                case "testng":
                    new TestNgRun().run(order);
                    break;
                default:
                    new JUnit4Run().run(order);
            }
            events.ready();
        }
        if (platform != null) platform.close();
    }
}
