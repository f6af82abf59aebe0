package shop;

import static org.junit.Assert.assertEquals;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** Starts a JVM with this one's options, the agent among them. */
public class ChildTest extends Announced {
    public static void main(String[] arguments) {
        System.out.print(Postage.rate().trim().length());
    }

    @Test
    public void startsJvm() throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), ChildTest.class.getName()));
        Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
        assertEquals("8", new String(child.getInputStream().readAllBytes()));
        assertEquals(0, child.waitFor());
    }
}
