/** The counts that a run ends on. */
final class Tally {
    int edits;
    int rejected;
    int misses;
    int spurious;
    int needless;
    private int breakingEdits;
    private long executions;
    private long selected;
    private long failures;
    private long newFailures;

    void count(int inFull, int underBr, int failed, int newlyFailed) {
        executions += inFull;
        selected += underBr;
        failures += failed;
        newFailures += newlyFailed;
        if (newlyFailed > 0) breakingEdits++;
    }

    /** Agreement shows nothing unless tests failed and br skipped others. */
    boolean isEvidence() {
        return newFailures > 0 && selected < executions;
    }

    @Override
    public String toString() {
        return ("%d edits, of which %d broke a test (%d more did not compile); %d failures seen, %d of them new; "
                + "%d of %d executions selected; %d misses, %d spurious failures, %d needless selections")
                .formatted(edits, breakingEdits, rejected, failures, newFailures, selected, executions, misses, spurious,
                        needless);
    }
}
