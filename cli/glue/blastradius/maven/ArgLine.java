package blastradius.maven;

import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** Surefire's one-line form of JVM arguments: split at blanks, with single or double quotes around any part. */
final class ArgLine {
    private ArgLine() {}

    static String prepend(String argument, String line) {
        String quoted = '"' + argument.replace("\"", "\"'\"'\"") + '"';
        return line == null ? quoted : quoted + ' ' + line;
    }

    /** Fills in each <code>@{name}</code>, as Surefire does when it forks. */
    static String interpolate(String line, Properties properties) {
        String filled = line;
        for (String name : properties.stringPropertyNames()) {
            String placeholder = "@{" + name + "}";
            if (line.contains(placeholder)) filled = filled.replace(placeholder, properties.getProperty(name));
        }
        return filled;
    }

    static List<String> split(String line) {
        List<String> arguments = new ArrayList<>();
        StringBuilder argument = new StringBuilder();
        char openQuote = 0;
        for (char next : (line.replaceAll("\\s", " ") + ' ').toCharArray()) {
            if (openQuote == 0 && next == ' ') {
                if (argument.length() > 0) arguments.add(argument.toString());
                argument.setLength(0);
            } else if (openQuote == 0 && (next == '"' || next == '\'')) {
                openQuote = next;
            } else if (next == openQuote) {
                openQuote = 0;
            } else {
                argument.append(next);
            }
        }
        if (argument.length() > 0) arguments.add(argument.toString());
        return arguments;
    }
}
