# The rewriter: real verifiers, real runs, the fuzzer and the benchmark. Also the samples that the unit tests read.
TEST_TARGETS += test-rewriter
TEST_ALL_TARGETS += test-rewriter-all fuzz-classes
BENCH_TARGETS += bench-rewriter
.PHONY: test-rewriter test-rewriter-all fuzz-classes bench-rewriter

JARS = $(BUILD)/jars
VERIFY = $(BUILD)/tests/verify
FUZZ_SECONDS ?= 60
export SAMPLE_JAR = $(VERIFY)/sample.jar

$(JARS)/%: tests/verify/jars.txt
	tests/verify/fetch-jars $* $@

check: $(SAMPLE_JAR)
$(SAMPLE_JAR): $(wildcard testdata/classes/sample/*.java)
	rm -rf $(VERIFY)/sample && $(JAVAC) -g --release 8 -d $(VERIFY)/sample $^
	$(JAVA_HOME)/bin/jar cf $@ -C $(VERIFY)/sample .

$(VERIFY)/rewrite-jar: $(call objects,tests/verify/rewrite_jar.c) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

$(VERIFY)/checks/JarClasses.class: $(wildcard tests/verify/*.java)
	$(JAVAC) --release 8 -d $(@D) $^

$(VERIFY)/probe/java/lang/BlastRadius.class: tests/verify/probe/java/lang/BlastRadius.java
	$(JAVAC) --patch-module java.base=tests/verify/probe -d $(VERIFY)/probe $<

REWRITER_CHECKS = $(VERIFY)/rewrite-jar $(VERIFY)/checks/JarClasses.class
verifier_check = $(1)/bin/java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx1g -cp $(VERIFY)/checks VerifierCheck \
	$(VERIFY)/rewrite-jar $(JARS)/$(2)

test-rewriter: $(REWRITER_CHECKS) $(SAMPLE_JAR) $(VERIFY)/probe/java/lang/BlastRadius.class $(JARS)/small
	$(JAVA_HOME)/bin/java --patch-module java.base=$(VERIFY)/probe -cp $(VERIFY)/checks BehaviourCheck \
		$(VERIFY)/rewrite-jar $(SAMPLE_JAR) $(JARS)/small/junit-3.8.1.jar
	$(call verifier_check,$(JAVA_HOME),small)

test-rewriter-all: $(REWRITER_CHECKS) $(JARS)/all $(JARS)/varied
	$(call verifier_check,$$($(TOOLBOX) home jdk-25),all)
	$(call verifier_check,$$($(TOOLBOX) home jdk-8),varied)

# Needs clang and its runtime libraries.
$(VERIFY)/class-fuzz: tests/fuzz/class_fuzz.c $(wildcard classfile/rewrite*.[ch] tests/verify/*.h) \
		$(addprefix classfile/,class.c code.c references.c) $(addprefix common/,buf.c error.c hash.c)
	@mkdir -p $(@D)
	clang $(SOURCE_FLAGS) $(WARNINGS) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(filter %.c,$^) -o $@

fuzz-classes: $(VERIFY)/class-fuzz $(SAMPLE_JAR)
	@mkdir -p $(VERIFY)/corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 -print_final_stats=1 -artifact_prefix=$(VERIFY)/ \
		$(VERIFY)/corpus $(VERIFY)/sample

$(VERIFY)/rewrite-bench: $(call objects,tests/bench/rewrite_bench.c) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

bench-rewriter: $(VERIFY)/rewrite-bench $(VERIFY)/checks/JarClasses.class $(JARS)/small $(JARS)/varied
	@path=$(VERIFY)/checks:$$(echo $(JARS)/varied/asm-[0-9]*.jar) && \
		$(JAVAC) -cp $$path -d $(VERIFY)/asm tests/bench/rewrite-asm/AsmBench.java && \
		tests/bench/rewrite $< $(VERIFY)/asm:$$path $(JARS)/small/*.jar
