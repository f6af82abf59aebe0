# brscan: its commands, its refusals, and its answers against the JDK's tools and the test frameworks.
# The sets of jars and the sample jar come from tests/verify/rules.mk.
TEST_TARGETS += test-brscan
TEST_ALL_TARGETS += test-brscan-all
BENCH_TARGETS += bench-brscan
.PHONY: test-brscan test-brscan-all bench-brscan

BRSCAN = $(BUILD)/bin/brscan
SCAN_TESTS = $(BUILD)/tests/brscan
FRAMEWORKS = $(BUILD)/jars/frameworks/*
WITH_JDK = JAVA_HOME=$(JAVA_HOME)

$(SCAN_TESTS)/Discover.class: tests/brscan/Discover.java $(BUILD)/jars/frameworks
	$(JAVAC) -Xlint:-classfile -cp '$(FRAMEWORKS)' -d $(@D) $<

$(SCAN_TESTS)/frameworks: $(wildcard testdata/classes/frameworks/*) $(BUILD)/jars/frameworks
	rm -rf $@ && $(JAVAC) -Xlint:-classfile -cp '$(FRAMEWORKS)' -d $@ $(filter %.java,$^)
	$(JAVA_HOME)/bin/java -cp '$(FRAMEWORKS)' org.codehaus.groovy.tools.FileSystemCompiler -d $@ $(filter %.groovy,$^)

test-brscan: $(BRSCAN) $(SCAN_TESTS)/Discover.class $(SCAN_TESTS)/frameworks $(BUILD)/jars/small
	$(WITH_JDK) BUILD=$(BUILD) python3 tests/brscan/run_tests.py
	$(WITH_JDK) python3 tests/brscan/compare_discovery.py $< $(SCAN_TESTS)/frameworks '$(SCAN_TESTS):$(FRAMEWORKS)'
	$(WITH_JDK) python3 tests/brscan/compare_jdk.py $< $(addprefix $(BUILD)/jars/small/,junit-* jsoup-* kotlinx-*)

test-brscan-all: $(BRSCAN) $(BUILD)/jars/varied
	$(WITH_JDK) python3 tests/brscan/compare_jdk.py $^

bench-brscan: $(BRSCAN) $(BUILD)/jars/varied
	$(WITH_JDK) python3 tests/bench/brscan.py $^
