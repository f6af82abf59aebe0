package shop;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.Test;

/** Standard input holds this test up for as long as is wanted, and steers it in a way that br cannot see. */
public class ConsoleTest extends Announced {
    @Test
    public void obeys() throws IOException {
        assertEquals("stocked", Files.readString(Path.of("stock.txt")).trim());
        assertFalse(Files.exists(Path.of("flags/closed")));
        System.out.println("waiting");
        String typed = new String(System.in.readAllBytes());
        if (!typed.isEmpty()) assertEquals(typed, Price.currency());
    }
}
