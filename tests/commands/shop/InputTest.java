package shop;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.Test;

public class InputTest extends Announced {
    @Test
    public void file() throws IOException {
        assertEquals("stocked", Files.readString(Path.of("stock.txt")).trim());
    }

    @Test
    public void settings() {
        for (String name : new String[] {"SHOP_REGION", "SHOP_TOKEN"}) {
            assertNotEquals("closed", System.getenv(name));
            assertNotEquals("closed", System.getProperty(name));
        }
    }
}
