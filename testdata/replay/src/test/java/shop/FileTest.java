package shop;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.junit.Test;

public class FileTest {
    @Test
    public void stock() throws IOException {
        assertEquals("stocked", Files.readAllLines(Paths.get("stock.txt")).get(0));
    }

    /** Fails once, in a commit that has the file "shaky". */
    @Test
    public void shaky() throws IOException {
        assertFalse(new File("shaky").exists() && new File(System.getenv("SHAKEN")).createNewFile());
    }
}
