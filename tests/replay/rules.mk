# `br replay` on generated histories. test-rewriter puts mutants through the verifier.
TEST_TARGETS += test-replay
TEST_ALL_TARGETS += test-replay-builds
.PHONY: test-replay test-replay-builds br-forgetful

FORGETFUL = $(BUILD)/tests/forgetful

br-forgetful: all $(FORGETFUL)/bin/br
$(FORGETFUL)/bin/br: $(call objects,tests/replay/forgetful.c cli/br/*.c cli/br/*/*.c) $(CORE)
	@mkdir -p $(@D) && ln -sfn ../../lib $(FORGETFUL)/lib
	$(LINK) -Wl,--wrap=idx_graph_encode $^ $(LIBRARIES) -o $@

replay_tests = JAVA_HOME=$(JAVA_HOME) BUILD=$(BUILD) PYTHONPATH=tests/commands \
	python3 -m unittest discover -s tests/replay -p $(1) $(if $(ONLY),-k '$(ONLY)')

test-replay: br-forgetful
	$(call replay_tests,test_replay.py)

test-replay-builds: all
	$(call replay_tests,test_builds.py)
