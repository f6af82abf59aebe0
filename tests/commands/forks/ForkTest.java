package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Each test misbehaves only if the property `trouble` names it. */
@TestMethodOrder(MethodOrderer.MethodName.class)
class ForkTest {
    private static boolean wants(String trouble) {
        return System.getProperty("trouble", "").contains(trouble);
    }

    @Test
    void exits() {
        if (wants("exits")) System.exit(0);
    }

    @Test
    void fillsMemory() {
        List<long[]> hoard = new ArrayList<>();
        while (wants("fills")) hoard.add(new long[1 << 16]);
    }

    @Test
    void floods() {
        byte[] noise = new byte[1 << 20];
        while (wants("floods")) System.out.write(noise, 0, noise.length);
    }

    @Test
    void hangs() throws Exception {
        if (!wants("hangs")) return;
        Process child = new ProcessBuilder("sleep", "1000").start();
        Files.writeString(Path.of("target/pids"), ProcessHandle.current().pid() + " " + child.pid() + "\n");
        child.waitFor();
    }

    @Test
    void isOnItsOwn() throws Exception {
        assertThrows(ClassNotFoundException.class, () -> Class.forName("blastradius.runner.Fork"));
        assertFalse(System.getProperty("java.class.path").contains("blastradius"));
        assertEquals(ForkTest.class.getClassLoader(), Thread.currentThread().getContextClassLoader());
    }

    @Test
    void needsToken() {
        assertEquals("quince", System.getProperty("shop.token", wants("token") ? "" : "quince"));
    }

    @Test
    void writesOddText() {
        if (!wants("odd")) return;
        System.out.write(new byte[] {'h', 'i', (byte) 0xFF, 1, '\n'}, 0, 5);
        throw new AssertionError("]]></failure> & \"\u001b[2J\0 \uD83D\uDE00");
    }

    @AfterAll
    static void tearDown() {
        if (wants("tear-down")) Runtime.getRuntime().halt(9);
    }
}
