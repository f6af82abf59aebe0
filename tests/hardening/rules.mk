# The agent with no memory, and the programs under ASan and UBSan. The shop project comes from tests/commands/rules.mk.
TEST_TARGETS += test-starved
TEST_ALL_TARGETS += test-sanitized
.PHONY: test-starved test-sanitized

HARDENING = $(BUILD)/tests/hardening
SANITIZED = $(abspath $(HARDENING))/sanitized
SANITIZED_CASES = core/one-method core/cached-parser inputs/dependency-upgrade maven/reactor-threads state/deep-memo \
	rogue/among-many rogue/needs-skipped-test rogue/testng-row

$(HARDENING)/starved-agent.so: $(BUILD)/obj/agent.o $(BUILD)/obj/tests/hardening/starve.o
	@mkdir -p $(@D)
	objcopy $(foreach name,malloc calloc realloc,--redefine-sym $(name)=starving_$(name)) $< $@.o
	$(LINK) -shared -Wl,-z,defs $@.o $(word 2,$^) -o $@

test-starved: all $(HARDENING)/starved-agent.so $(BUILD)/tests/commands/project/classes/shop/ShopTest.class
	JAVA_HOME=$(JAVA_HOME) BUILD=$(BUILD) python3 -m unittest discover -s tests/hardening

# ASan cannot be loaded into a running JVM, so the agent gets UBSan alone, as traps. Findings go to files, since a
# build carries on without a `br task` that died.
test-sanitized: export ASAN_OPTIONS = log_path=$(SANITIZED)/finding
test-sanitized: export UBSAN_OPTIONS = log_path=$(SANITIZED)/finding:print_stacktrace=1
test-sanitized: $(BUILD)/jars/junit
	+$(MAKE) -s -j$(JOBS) BUILD=$(SANITIZED)/agent $(SANITIZED)/agent/lib/libblastradius.so \
		CFLAGS='-O1 -g -fsanitize=undefined -fsanitize-undefined-trap-on-error'
	mkdir -p $(SANITIZED)/lib && cp $(SANITIZED)/agent/lib/libblastradius.so $(SANITIZED)/lib
	rm -rf $(SANITIZED)/finding.* $(SANITIZED)/jars && cp -a $(BUILD)/jars $(SANITIZED)/jars
	+$(MAKE) -s -j$(JOBS) BUILD=$(SANITIZED) -o $(SANITIZED)/lib/libblastradius.so check test-commands \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'
	tests/e2e/run --br $(SANITIZED)/bin/br --jobs $(JOBS) $(SANITIZED_CASES:%=testdata/cases/%.case)
	@! cat $(SANITIZED)/finding.* 2>/dev/null
