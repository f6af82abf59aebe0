import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** One seed's program and its edits. The index is carried from each run to the next. */
final class Series {
    private static final int ATTEMPTS = 50;
    private static final String COMPANION = "sets up";

    private final Options options;
    private final Tally tally;
    private final Path folder;
    private final Generator generator;
    private final Workspace workspace;
    private final Runner runner;
    private final List<Program> history = new ArrayList<>();
    private Program program;
    private Editor.Edit edit = new Editor.Edit("the first run", Editor.Effect.ANY);
    private Map<String, String> failures = Map.of();
    private Set<String> leftToRun = Set.of();

    Series(long seed, Path folder, Options options, Tally tally) throws IOException, InterruptedException {
        this.options = options;
        this.tally = tally;
        this.folder = folder;
        // Neighbouring seeds would otherwise begin alike.
        generator = new Generator(new Random(new Random(seed).nextLong()));
        workspace = new Workspace(folder.resolve("project"), options.frameworkFor(seed), options);
        runner = new Runner(workspace, options);
    }

    /** Returns the first disagreement, or null. */
    String run(int edits) throws Exception {
        for (int attempt = 0; !accepts(generator.program(), attempt); ) attempt++;
        failures = failuresOf(runner.runInFull(program));
        repair(program, 100);
        workspace.build(program);
        String problem = compare(runner.runUnderBr(program), false);
        Program before = program;
        int step = 0;
        while (problem == null && step < edits) {
            step++;
            Map<String, String> withheld = options.sabotage == Options.Sabotage.WITHHOLD ? runner.runUnderBr(program) : null;
            before = program;
            applyEdit();
            Files.writeString(folder.resolve("edits.txt"), step + " " + edit.description() + "\n",
                    StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            tally.edits++;
            problem = compare(withheld != null ? withheld : runner.runUnderBr(program), true);
        }
        if (problem == null) return null;
        workspace.writeSources(folder.resolve("before"), before);
        return "edit " + step + " (" + edit.description() + "): " + problem;
    }

    private boolean accepts(Program candidate, int attempt) throws IOException {
        if (attempt == ATTEMPTS) throw new IllegalStateException("nothing compiles: " + workspace.complaint);
        if (!workspace.build(candidate)) {
            tally.rejected++;
            return false;
        }
        program = candidate;
        return true;
    }

    /** Some edits do not compile, as when a class inherits two defaults. Another takes their place. */
    private void applyEdit() throws IOException {
        boolean undoesFault = edit.effect() == Editor.Effect.THROWS;
        if (!undoesFault) history.add(program);
        Program candidate;
        int attempt = 0;
        do {
            if (undoesFault || (history.size() > 1 && generator.chance(5))) {
                int back = undoesFault ? 0 : 1 + generator.below(Math.min(history.size() - 1, 4));
                candidate = history.get(history.size() - 1 - back).copy();
                edit = new Editor.Edit("revert", Editor.Effect.ANY);
            } else {
                candidate = program.copy();
                edit = new Editor(generator, candidate).edit();
                if (edit.effect() != Editor.Effect.NONE) repair(candidate, 85);
            }
        } while (!accepts(candidate, attempt++));
    }

    /** Makes failed tests expect what they got, so that most tests pass and any change in a value fails one. */
    private void repair(Program candidate, int percent) {
        failures.forEach((id, outcome) -> {
            String[] name = id.substring("p.".length()).split("#", -1);
            Type type = candidate.types.get(name[0]);
            Member test = type == null ? null : type.members.get(name[1]);
            if (test != null && outcome.matches("got -?[0-9]+") && generator.chance(percent)) {
                type.put(test.expecting(Integer.parseInt(outcome.substring("got ".length()))));
            }
        });
    }

    private String compare(Map<String, String> selected, boolean counts) throws Exception {
        Map<String, String> full = runner.runInFull(program);
        Set<String> failedBefore = failures.keySet();
        failures = failuresOf(full);
        if (counts) tally.count(full.size(), selected.size(), failures.size(), without(failures.keySet(), failedBefore).size());

        Set<String> failed = failuresOf(selected).keySet();
        Set<String> missed = without(failures.keySet(), failed);
        if (!missed.isEmpty()) {
            tally.misses++;
            return "MISS: only the full run fails " + missed + "; of these br skipped " + without(missed, selected.keySet());
        }
        Set<String> spurious = without(failed, failures.keySet());
        if (!spurious.isEmpty()) {
            tally.spurious++;
            return "SPURIOUS: only the run under br fails " + spurious;
        }
        // br would rightly select for the edit that was kept from it.
        if (options.sabotage == Options.Sabotage.WITHHOLD) return null;
        Set<String> needless = edit.effect() == Editor.Effect.NONE ? without(selected.keySet(), leftToRun) : Set.of();
        if (needless.isEmpty()) needless = needlessReruns();
        if (needless.isEmpty()) return null;
        tally.needless++;
        return "NEEDLESS: with nothing changed, br selects " + needless;
    }

    /** With nothing changed, only failed tests and their companions may be selected. */
    private Set<String> needlessReruns() throws IOException, InterruptedException {
        if (options.sabotage == Options.Sabotage.SELECT) {
            for (int i = 0; i < Program.INPUT_NAMES; i++) Files.writeString(workspace.data.resolve(Program.inputName(i)), "");
        }
        Map<String, String> reasons = runner.select();
        leftToRun = Set.copyOf(reasons.keySet());
        reasons.keySet().removeIf(id -> failures.containsKey(id) || failures.containsKey(id.split("#")[0] + "#"));
        if (!failures.isEmpty()) reasons.values().removeIf(reason -> reason.contains(COMPANION));
        Set<String> needless = new TreeSet<>();
        reasons.forEach((id, reason) -> needless.add(id + " (" + reason + ")"));
        return needless;
    }

    private static Map<String, String> failuresOf(Map<String, String> outcomes) {
        Map<String, String> failed = new TreeMap<>(outcomes);
        failed.values().removeIf(Outcomes.PASSED::equals);
        return failed;
    }

    private static Set<String> without(Set<String> these, Set<String> those) {
        Set<String> rest = new TreeSet<>(these);
        rest.removeAll(those);
        return rest;
    }
}
