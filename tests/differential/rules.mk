# The differential test: br against full runs, over random edits. The set of jars comes from tests/verify/rules.mk.
TEST_TARGETS += test-differential
TEST_ALL_TARGETS += test-differential-all
.PHONY: differential test-differential test-differential-all

DIFFERENTIAL = $(BUILD)/tests/differential
JUNIT = $(BUILD)/jars/junit
RUN_DIFFERENTIAL = BUILD=$(BUILD) JAVA_HOME=$(JAVA_HOME) tests/differential/run

$(DIFFERENTIAL)/launcher.jar: $(wildcard tests/differential/launcher/*.java) $(JUNIT)
	rm -rf $(@D)/launcher && $(JAVAC) -cp '$(JUNIT)/*' -d $(@D)/launcher $(filter %.java,$^)
	$(JAVA_HOME)/bin/jar cf $@ -C $(@D)/launcher .

$(DIFFERENTIAL)/driver/Differential.class: $(wildcard tests/differential/driver/*.java) $(DIFFERENTIAL)/launcher.jar
	$(JAVAC) -cp '$(DIFFERENTIAL)/launcher.jar:$(JUNIT)/*' -d $(@D) $(filter %.java,$^)

differential: all $(DIFFERENTIAL)/driver/Differential.class

# The last two runs are sabotaged, and must notice.
test-differential: differential
	$(RUN_DIFFERENTIAL) --seed 1 --edits 40 --series 20
	$(RUN_DIFFERENTIAL) --seed 3 --edits 5 --framework jupiter
	$(RUN_DIFFERENTIAL) --seed 1 --edits 20 --sabotage withhold | grep -q MISS
	$(RUN_DIFFERENTIAL) --seed 1 --edits 1 --sabotage select | grep -q NEEDLESS

test-differential-all: differential
	$(RUN_DIFFERENTIAL) --seed 11 --edits 500
