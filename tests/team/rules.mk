# Stores, git's history, shards and crashes, with real JVMs and a real MinIO. The cases build on tests/commands/harness.py.
TEST_TARGETS += test-team
TEST_ALL_TARGETS += test-team-builds test-team-kills
BENCH_TARGETS += bench-scale
.PHONY: test-team test-team-builds test-team-kills bench-scale

TEAM_PYTHON = JAVA_HOME=$(JAVA_HOME) BUILD=$(abspath $(BUILD)) PYTHONPATH=$(CURDIR)/tests/commands python3
TEAM_TESTS = $(TEAM_PYTHON) -m unittest discover -s tests/team $(if $(ONLY),-k '$(ONLY)')

test-team: all $(BUILD)/jars/junit
	$(TEAM_TESTS)

test-team-builds: all $(BUILD)/jars/junit
	$(TEAM_TESTS) -p 'builds_*.py'

test-team-kills: all $(BUILD)/jars/junit
	KILLS=200 $(TEAM_TESTS) -p test_crashes.py -k killed

MODULES ?= 500
bench-scale: all $(BUILD)/jars/junit
	$(TEAM_PYTHON) tests/team/scale.py $(BUILD)/bench/scale $(MODULES)
