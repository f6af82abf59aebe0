import java.nio.file.Files;
import java.nio.file.Path;

/** Compares br with full runs over random edits of random programs. docs/testing.md says how. */
public final class Differential {
    private Differential() {}

    public static void main(String[] arguments) throws Exception {
        Options options;
        try {
            options = new Options(arguments);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + "\n" + Options.USAGE);
            System.exit(2);
            return;
        }
        Tally tally = new Tally();
        boolean agrees = true;
        long began = System.nanoTime();
        for (long seed = options.seed, left = options.edits; left > 0; seed++, left -= options.series) {
            agrees &= agreesOn(seed, (int) Math.min(left, options.series), options, tally);
        }
        System.out.printf("differential: %s; %d s%n", tally, (System.nanoTime() - began) / 1_000_000_000);
        if (agrees && !tally.isEvidence()) System.out.println("no edit broke a test, or br skipped none: use more edits");
        System.exit(agrees && tally.isEvidence() ? 0 : 1);
    }

    private static boolean agreesOn(long seed, int edits, Options options, Tally tally) throws Exception {
        Path folder = Files.createTempDirectory("differential-" + seed + "-");
        String problem;
        try {
            problem = new Series(seed, folder, options, tally).run(edits);
        } catch (IllegalStateException e) {
            problem = e.getMessage();
        }
        if (problem != null) System.out.println("seed " + seed + ", " + problem);
        if (problem == null || options.sabotage != Options.Sabotage.NONE) Workspace.delete(folder);
        else System.out.println("    kept in " + folder);
        return problem == null;
    }
}
