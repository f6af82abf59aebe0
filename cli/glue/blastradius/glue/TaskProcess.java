package blastradius.glue;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** One {@code br task} process: a request and its answer before the tests, a verdict after them. */
public final class TaskProcess {
    public static final String PASSED = "passed", FAILED = "failed", UNKNOWN = "unknown";
    private static final long ANSWER_SECONDS = 300;

    private final Process process;
    private final Consumer<String> log;
    private volatile boolean abandoned, retries;

    public TaskProcess(File runFolder, Consumer<String> log) throws IOException {
        this.process = new ProcessBuilder(new File(runFolder, "br").getPath(), "task", runFolder.getPath()).start();
        this.log = log;
        inBackground(this::relayErrors);
    }

    /** The line to log when the glue gives up on a task. */
    public static String untrackedNotice(String task, Throwable cause) {
        while (cause.getCause() != null) cause = cause.getCause();
        return "br: " + task + " runs in full and untracked: " + cause.toString().split("\n", 2)[0];
    }

    /** Sends the message, logs what the answer says, and returns the answer. A failure ends the process. */
    public Message ask(Message message) throws IOException {
        Message answer = exchange(message, ANSWER_SECONDS);
        retries = answer.isYes("retrying");
        return answer;
    }

    /** Whether {@code br} reruns this task's failures, so that they must not end the build yet. */
    public boolean retries() {
        return retries;
    }

    private Message exchange(Message message, long seconds) throws IOException {
        FutureTask<Message> exchange = new FutureTask<>(() -> {
            message.write(process.getOutputStream());
            return Message.read(process.getInputStream());
        });
        inBackground(exchange);
        try {
            Message answer = exchange.get(seconds, TimeUnit.SECONDS);
            answer.values("say").forEach(log);
            return answer;
        } catch (ExecutionException failure) {
            throw abandon(failure.getCause().getMessage());
        } catch (TimeoutException failure) {
            throw abandon("br gave no answer in " + seconds + " s");
        } catch (InterruptedException failure) {
            Thread.currentThread().interrupt();
            throw abandon("the build was interrupted");
        }
    }

    /**
     * Sends the verdict and waits for any reruns and the fold. Gives the number of failures, if every one of them passed
     * on a rerun; else 0. Does nothing after a failed exchange, and never throws.
     */
    public int finish(String verdict, boolean forkFailed) {
        if (abandoned) return 0;
        try {
            Message message = new Message().add("verdict", verdict).add("fork-failed", forkFailed ? "yes" : null);
            // Reruns have their own time limits.
            String healed = exchange(message, retries ? Long.MAX_VALUE : ANSWER_SECONDS).value("healed");
            process.getOutputStream().close();
            return healed == null ? 0 : Integer.parseInt(healed);
        } catch (IOException failure) {
            log.accept("br: this run of the task may not be recorded: " + failure.getMessage());
            return 0;
        }
    }

    private IOException abandon(String why) {
        abandoned = true;
        // In the background, since it closes a stream on which the exchange may be blocked.
        inBackground(process::destroyForcibly);
        return new IOException(why);
    }

    private void relayErrors() {
        try (BufferedReader errors = new BufferedReader(new InputStreamReader(process.getErrorStream(), UTF_8))) {
            for (String line = errors.readLine(); line != null; line = errors.readLine()) log.accept(line);
        } catch (IOException closed) {
            // The process is gone, which the next exchange reports.
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "blastradius");
        thread.setDaemon(true);
        thread.start();
    }
}
