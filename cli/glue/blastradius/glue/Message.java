package blastradius.glue;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A series of {@code key=value} fields. On the wire each ends in a NUL, and an empty field ends the message. */
public final class Message {
    private final List<String> fields = new ArrayList<>();

    /** Adds nothing for a null value. */
    public Message add(String key, Object value) {
        if (value != null) fields.add(key + "=" + value.toString().replace("\0", "\\0"));
        return this;
    }

    public void addEach(String key, Iterable<?> values) {
        for (Object value : values) add(key, value);
    }

    /** Adds {@code key=name=value}, or nothing for a null value. */
    public void addPair(String key, Object name, Object value) {
        if (value != null) add(key, name + "=" + value);
    }

    /** Adds each entry as a pair. A null value is empty, as it is when a build tool passes it on. */
    public void addPairs(String key, Map<?, ?> pairs) {
        if (pairs != null) pairs.forEach((name, value) -> addPair(key, name, value == null ? "" : value));
    }

    public List<String> values(String key) {
        List<String> values = new ArrayList<>();
        for (String field : fields) {
            if (field.startsWith(key + "=")) values.add(field.substring(key.length() + 1));
        }
        return values;
    }

    /** The key's first value, or null. */
    public String value(String key) {
        List<String> values = values(key);
        return values.isEmpty() ? null : values.get(0);
    }

    public boolean isYes(String key) {
        return "yes".equals(value(key));
    }

    public void write(OutputStream out) throws IOException {
        for (String field : fields) {
            out.write(field.getBytes(UTF_8));
            out.write(0);
        }
        out.write(0);
        out.flush();
    }

    public static Message read(InputStream in) throws IOException {
        Message message = new Message();
        for (String field = readField(in); !field.isEmpty(); field = readField(in)) message.fields.add(field);
        return message;
    }

    private static String readField(InputStream in) throws IOException {
        ByteArrayOutputStream field = new ByteArrayOutputStream();
        for (int next = in.read(); next != 0; next = in.read()) {
            if (next < 0) throw new EOFException("br ended before it had answered");
            field.write(next);
        }
        return new String(field.toByteArray(), UTF_8);
    }
}
