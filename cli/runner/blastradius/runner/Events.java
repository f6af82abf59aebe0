package blastradius.runner;

import blastradius.glue.Message;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.RandomAccessFile;
import java.io.StringWriter;
import java.util.Locale;

/** What a fork tells {@code br}. Tests may run on many threads, and may interrupt them, so no channel is used. */
final class Events {
    private static final int LONGEST_TEXT = 64 * 1024;

    private final OutputStream pipe = new BufferedOutputStream(new FileOutputStream("/dev/fd/4"));
    /** The file behind stdout and stderr. Its length at each event tells whose output is whose. */
    private final RandomAccessFile output = new RandomAccessFile("/dev/fd/1", "r");
    private final PrintStream stdout = System.out, stderr = System.err;
    private byte[] roomToReport = new byte[512 * 1024];

    Events() throws IOException {}

    void ready() {
        send(new Message().add("event", "ready"));
    }

    void started(Node node, boolean isWatched) {
        send(describe("started", node, isWatched));
    }

    void finished(Node node, boolean isWatched, Order.Outcome outcome, Throwable cause) {
        send(addCause(describe("finished", node, isWatched).add("outcome", outcome.name().toLowerCase(Locale.ROOT)), cause));
    }

    void fatal(Throwable cause) {
        roomToReport = null;
        send(addCause(new Message().add("event", "fatal"), cause));
    }

    private static Message describe(String event, Node node, boolean isWatched) {
        return new Message().add("event", event).add("address", node.address).add("unit", node.unit)
                .add("class", node.className).add("method", node.method).add("label", node.label)
                .add("test", node.isTest ? "yes" : null).add("watched", isWatched ? "yes" : null);
    }

    private static Message addCause(Message message, Throwable cause) {
        if (cause == null) return message;
        message.add("type", cause.getClass().getName()).add("assertion", cause instanceof AssertionError ? "yes" : null);
        try {
            StringWriter trace = new StringWriter();
            cause.printStackTrace(new PrintWriter(trace));
            return message.add("message", shortened(cause.getMessage())).add("trace", shortened(trace.toString()));
        } catch (RuntimeException unprintable) { // a mocked exception, say
            return message;
        }
    }

    private static String shortened(String text) {
        return text == null || text.length() <= LONGEST_TEXT ? text : text.substring(0, LONGEST_TEXT) + "...";
    }

    private void send(Message message) {
        stdout.flush();
        stderr.flush();
        synchronized (this) {
            try {
                message.add("output-end", output.length()).add("time", System.nanoTime() / 1000).write(pipe);
            } catch (IOException brIsGone) {
                Runtime.getRuntime().halt(1);
            }
        }
    }
}
