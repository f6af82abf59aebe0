import java.nio.file.Path;
import java.util.Locale;

/** The command line. */
final class Options {
    static final String USAGE = "usage: tests/differential/run [--seed N] [--edits N] [--series N] "
            + "[--framework junit4|jupiter] [--sabotage withhold|select]";

    /** A way to make br look wrong, which shows that the comparison can fail. */
    enum Sabotage {
        NONE,
        /** br runs on the program as it was before each edit. */
        WITHHOLD,
        /** An input changes after each run, before br is asked whether anything is left to run. */
        SELECT
    }

    final Path br = path("br");
    final Path jars = path("jars");
    final Path launcher = path("launcher");
    final Path support = path("support");
    long seed = 1;
    int edits = 100;
    /** How many edits one program gets before the next seed takes over. */
    int series = 50;
    Sabotage sabotage = Sabotage.NONE;
    private Framework framework;

    Options(String[] arguments) {
        if (arguments.length % 2 != 0) throw new IllegalArgumentException("each option takes a value");
        for (int i = 0; i < arguments.length; i += 2) {
            String value = arguments[i + 1];
            switch (arguments[i]) {
                case "--seed" -> seed = Long.parseLong(value);
                case "--edits" -> edits = Integer.parseInt(value);
                case "--series" -> series = Integer.parseInt(value);
                case "--framework" -> framework = Framework.valueOf(value.toUpperCase(Locale.ROOT));
                case "--sabotage" -> sabotage = Sabotage.valueOf(value.toUpperCase(Locale.ROOT));
                default -> throw new IllegalArgumentException("unknown option " + arguments[i]);
            }
        }
        if (edits < 1 || series < 1) throw new IllegalArgumentException("--edits and --series count from 1");
    }

    /** Jupiter starts slowly, so it gets few seeds. */
    Framework frameworkFor(long programSeed) {
        return framework != null ? framework : programSeed % 20 == 0 ? Framework.JUPITER : Framework.JUNIT4;
    }

    private static Path path(String name) {
        return Path.of(System.getProperty("differential." + name)).toAbsolutePath();
    }
}
