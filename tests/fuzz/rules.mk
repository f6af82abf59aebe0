# libFuzzer targets, under ASan and UBSan. They need clang and its runtime libraries. class_fuzz.c is built by
# tests/verify/rules.mk, which also has FUZZ_SECONDS and the sample classes.
FUZZ_TARGETS = fuzz-index fuzz-plan fuzz-fold fuzz-fingerprint fuzz-mutate fuzz-fork fuzz-trace
TEST_ALL_TARGETS += $(FUZZ_TARGETS)
.PHONY: $(FUZZ_TARGETS)

FUZZ = $(BUILD)/tests/fuzz
FUZZ_FLAGS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -pthread
FUZZ_CORE = $(patsubst %.c,$(BUILD)/obj/fuzz/%.o,$(wildcard common/*.c classfile/*.c index/*.c index/*/*.c) \
	cli/br/paths.c $(addprefix cli/br/run/,events.c junit_xml.c trace.c))

$(BUILD)/obj/fuzz/%.o: %.c
	@mkdir -p $(@D)
	clang $(SOURCE_FLAGS) $(WARNINGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

$(FUZZ_TARGETS:fuzz-%=$(FUZZ)/%): $(FUZZ)/%: $(BUILD)/obj/fuzz/tests/fuzz/%_fuzz.o $(FUZZ_CORE)
	@mkdir -p $@-corpus
	clang $(FUZZ_FLAGS) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

fuzz-fork: FUZZ_SEEDS = -dict=tests/fuzz/fork.dict
fuzz-fingerprint fuzz-mutate: FUZZ_SEEDS = $(BUILD)/tests/verify/sample $(BUILD)/tests/edited
$(FUZZ_TARGETS): fuzz-%: $(FUZZ)/% $(BUILD)/tests/verify/sample.jar $(BUILD)/tests/edited/after/Sample.class
	FUZZ_CLASSES=$(BUILD)/tests/verify/sample $< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 \
		-print_final_stats=1 -artifact_prefix=$<- $<-corpus $(FUZZ_SEEDS)
