# Tests, lint, the demo and benchmarks; docs/testing.md says what each target runs.
# A tests/*/rules.mk adds its own targets to TEST_TARGETS, TEST_ALL_TARGETS and BENCH_TARGETS.
include $(wildcard tests/*/rules.mk)

JOBS ?= 2
TOOLBOX = tests/tools/toolbox
RUN_CASES = tests/e2e/run --br $(BUILD)/bin/br --jobs $(JOBS)
# What follows `deps` runs in a new make, since this one looked for the JDK and the libraries before they were there.
SUBMAKE = $(MAKE) --no-print-directory

.PHONY: deps build-deps check test test-all bench demo lint lint-format lint-shell lint-python
deps:
	@tests/tools/install-packages

build-deps:
	@tests/tools/install-packages $$(sed '/^# To test/q' tests/tools/debian-packages.txt | grep -v '^#')

$(BUILD)/tests/unit: $(filter-out %/cli/br/main.o,$(call objects,tests/unit/*.c cli/br/*.c cli/br/*/*.c)) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -lcunit -o $@

check: $(BUILD)/tests/unit
	$< $(ONLY)

test: deps
	+@$(SUBMAKE) -j$(JOBS) all $(BUILD)/tests/unit
	+@$(SUBMAKE) check $(TEST_TARGETS)
	$(RUN_CASES) --suite tests/e2e/quick.suite

test-all: deps
	@tests/tools/install-packages clang libclang-rt-dev
	+@$(SUBMAKE) -j$(JOBS) all $(BUILD)/tests/unit
	+@$(SUBMAKE) check $(TEST_TARGETS) $(TEST_ALL_TARGETS)
	$(RUN_CASES) --suite tests/e2e/quick.suite --suite tests/e2e/all.suite

bench: all $(BENCH_TARGETS)

demo: deps
	+@$(SUBMAKE) -s -j$(JOBS) all
	@tests/tools/demo $(BUILD)/bin/br

C_FILES := $(shell find common classfile index jvmti cli tests -name '*.[ch]' 2>/dev/null)
scripts_for = $(shell grep -rIlE '^.!/.*[/ ]($(1))$$' .ci .github cli tests)
TIDY_TARGETS = $(addprefix tidy/,$(filter %.c,$(C_FILES)))

lint:
	+@$(SUBMAKE) -k -j$(JOBS) --output-sync lint-format lint-shell lint-python $(TIDY_TARGETS)

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	@shellcheck $(call scripts_for,sh|bash) cli/completion/br.bash

lint-python:
	@ruff=$$($(TOOLBOX) home ruff)/bin/ruff && \
		$$ruff check --quiet tests $(call scripts_for,python3) && \
		$$ruff format --quiet --diff tests $(call scripts_for,python3)

.PHONY: $(TIDY_TARGETS)
$(TIDY_TARGETS): tidy/%:
	@clang-tidy --quiet $* -- $(SOURCE_FLAGS) -fno-caret-diagnostics -DPROBE_CLASS_FILE='"$(PROBE_CLASS)"'
